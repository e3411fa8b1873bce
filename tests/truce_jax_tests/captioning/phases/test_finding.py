import itertools

import numpy as np
import pytest

from narrative.data.series import Series
from narrative.reading import read_series
from tests.trials import turning_points
from truce_jax.captioning import phases
from truce_jax.data import stories
from truce_jax.series.chart import charts_of

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def outline(values, **more):
    return phases.outlines(charts_of([Series(name="x", values=np.array(values, float), **more)]))[0]


def told(found):
    return [(phase.pattern, phase.first, phase.last, phase.step) for phase in found.phases]


def noise(count, size=1.0):
    return np.random.default_rng(count).normal(0, size, count)


def awkward_series():
    random = np.random.default_rng(0)
    for _ in range(60):
        times, values, _, _ = stories.plant(random, 2, longest=400)
        values[1, random.random(len(times)) < 0.3] = np.nan
        yield Series(name="planted", values=values[0], steps=times)
        yield Series(name="gaps and shared times", values=values[1], steps=(times / 3).round())
    for count in (*range(1, 14), 21, 64, 65, 150, 301):
        for values in (
            random.standard_cauchy(count),
            random.integers(0, 2, count) * 1.0,
            np.full(count, 7.0),
            random.uniform(-1, 1, count) * 1.7e308,
            random.normal(size=count).cumsum() * 1e-310,
            1e15 + random.normal(size=count).cumsum(),
            np.exp(np.linspace(0, 600, count) + random.normal(size=count)),
        ):
            yield Series(name="extreme", values=values)


def test_phases_cover_the_known_rows_and_agree_with_their_end_points():
    many = list(awkward_series())
    for series, found in zip(many, phases.outlines(charts_of(many)), strict=True):
        values, known = series.values, np.flatnonzero(np.isfinite(series.values)).tolist()
        assert (found.phases[0].first, found.phases[-1].last) == (known[0], known[-1])
        assert found.phases[0].step is None
        for phase in found.phases:
            assert phase.first < phase.last or len(known) == 1
            assert 0 <= phase.probability <= 1
            assert phase.pattern != "rise" or values[phase.last] > values[phase.first]
            assert phase.pattern != "fall" or values[phase.last] < values[phase.first]
        for before, phase in itertools.pairwise(found.phases):
            assert known.index(phase.first) == known.index(before.last) + bool(phase.step)
            assert phase.step != "up" or values[phase.first] > values[before.last]
            assert phase.step != "down" or values[phase.first] < values[before.last]
        assert found.chart.rows[~np.isnan(found.level)].tolist() == known


@pytest.mark.parametrize("count", [20, 100, 1_001, 200_000])
def test_a_step_lands_on_its_row_at_any_length(count):
    row = int(0.37 * count)
    found = outline(10.0 * (np.arange(count) >= row) + noise(count, 0.3))
    assert told(found) == [("flat", 0, row - 1, None), ("flat", row, count - 1, "up")]


@pytest.mark.parametrize("count", [11, 90, 30_000])
def test_a_peak_lands_on_its_row_at_any_length(count):
    row = int(0.6 * count)
    found = outline(np.interp(np.arange(count), [0, row, count - 1], [0, 10, 3]))
    assert told(found) == [("rise", 0, row, None), ("fall", row, count - 1, None)]


def test_a_line_sampled_unevenly_is_one_rise():
    times = np.append(np.arange(0, 10, 0.05), np.arange(10, 100, 3.0))
    assert told(outline(times, steps=times)) == [("rise", 0, len(times) - 1, None)]
    assert len(outline(times).phases) == 2


def test_a_crash_between_two_bins_is_a_fall_of_its_own():
    rows = np.arange(10_000)
    found = outline(np.interp(rows, [0, 6_000, 6_040, 9_999], [0, 100, 20, 70]))
    assert [phase.pattern for phase in found.phases] == ["rise", "fall", "rise"]
    assert (found.phases[1].first, found.phases[1].last) == (6_000, 6_040)


def test_a_change_in_the_noise_alone_is_a_boundary():
    calm, wild = outline(noise(600) * np.repeat([0.2, 3], 300)).phases
    assert (calm.pattern, wild.pattern) == ("flat", "volatile")
    assert wild.first == pytest.approx(300, abs=5)


@pytest.mark.parametrize("count", [30, 100, 500])
def test_noise_is_one_phase(count):
    found = phases.table(np.random.default_rng(1).normal(size=(100, count)))
    assert (found.count == 1).mean() >= 0.95


def test_growth_by_factors_is_judged_in_ratios():
    growth = np.interp(np.arange(300), [0, 60, 100, 299], [0, 2.5, 0.5, 7])
    found = outline(np.exp(growth + noise(300, 0.03)))
    assert found.in_ratios
    assert [phase.pattern for phase in found.phases] == ["rise", "fall", "rise"]
    assert not outline(np.linspace(1, 1000, 300)).in_ratios
    assert not outline(np.repeat([1.0, 100.0], 150)).in_ratios


def test_a_huge_spike_hides_neither_the_season_nor_the_trend():
    rows = np.arange(480)
    values = 50 + rows / 20 + 10 * np.sin(2 * np.pi * rows / 24) + noise(480)
    values[200] = 1e9
    found = outline(values)
    assert [(spike.place, spike.up) for spike in found.spikes] == [(200, True)]
    assert told(found) == [("rise", 0, 479, None)]
    assert found.season.points == 24
    np.testing.assert_allclose(found.level, 50 + rows / 20, atol=5)


@pytest.mark.parametrize("count", [12, 5_000])
def test_an_odd_first_or_last_value_is_a_short_phase(count):
    values = np.append(np.linspace(200, 300, count - 1), 50)
    assert told(outline(values)) == [
        ("rise", 0, count - 2, None),
        ("fall", count - 2, count - 1, None),
    ]
    assert told(outline(values[::-1])) == [("rise", 0, 1, None), ("fall", 1, count - 1, None)]


def test_the_table_equals_one_series_at_a_time_in_any_units():
    values = stories.plant(np.random.default_rng(3), 20, longest=300).values - 1e4
    values[::3, ::7], values[5] = np.nan, np.nan
    found = phases.table(values)
    assert found[5] == ()
    for row, own in zip(values, found, strict=True):
        assert [(p.pattern, p.first, p.last, p.step) for p in own] == told(outline(row))
    assert (phases.table(values * 1024).first == found.first).all()
    assert len(phases.table(np.zeros((0, 5)))) == 0


def test_the_bundled_model_beats_the_simple_rules_on_what_people_marked(shared_data):
    marked = turning_points.read_tcpd(shared_data / "turning_points" / "tcpd.jsonl")
    scores = {
        name: (float(f1), float(cover))
        for name, f1, cover, _ in turning_points.scores(marked, None)
    }
    f1, cover = scores.pop("The interval model")
    assert f1 >= max(0.78, *(other for other, _ in scores.values()))
    assert cover >= max(0.69, scores["Least squares"][1])
    assert scores["Least squares"] == (0.784, 0.744)  # as another implementation gave


def test_real_series(shared_data):
    names = "nab_ec2_cpu", "vega_co2", "nab_nyc_taxi"
    series = [read_series(shared_data / "series" / f"{name}.csv")[0] for name in names]
    cpu, co2, taxi = phases.outlines(charts_of(series))
    assert (series[0].time_at(cpu.phases[-1].first), cpu.phases[-1].step) == (
        "2014-04-15T00:49:00",
        "up",
    )
    assert co2.season.points == 12
    assert [phase.pattern for phase in co2.phases] == ["rise"]
    assert taxi.season.points == 48
