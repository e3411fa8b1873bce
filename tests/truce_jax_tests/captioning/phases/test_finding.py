import itertools

import numpy as np
import pytest

from narrative.data.series import Series
from narrative.reading import read_series
from truce_jax import Captioner
from truce_jax.captioning import phases
from truce_jax.data import stories
from truce_jax.series.bins import BINS
from truce_jax.series.chart import charts_of

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def outline(values, **more):
    return phases.outlines(charts_of([Series(name="x", values=np.array(values, float), **more)]))[0]


def told(values, times=None):
    (found,) = phases.table(np.array([values], float), times=times)
    return [(phase.pattern, phase.first, phase.last, phase.step) for phase in found]


def noise(count, size=1.0):
    return np.random.default_rng(count).normal(0, size, count)


def awkward_series():
    random = np.random.default_rng(0)
    for _ in range(60):
        times, values, _ = stories.plant(random, 2, longest=400)
        values[1, random.random(len(times)) < 0.3] = np.nan
        yield Series(name="planted", values=values[0], steps=times)
        yield Series(name="gaps and shared times", values=values[1], steps=(times / 3).round())
    for count in (*range(1, 14), 21, 48, 49, 50, 97, 150, 301):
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


@pytest.mark.parametrize("model", [None, {}], ids=["bundled", "plain"])
@pytest.mark.parametrize("detail", phases.DETAILS)
def test_the_best_story_tiles_any_series(model, detail):
    for found in phases.outlines(charts_of(list(awkward_series())), model, detail):
        ends = [tile.last for tile in found.tiles]
        assert [tile.first for tile in found.tiles] == [0, *ends[:-1]]
        assert ends == sorted(ends) and ends[-1] == len(found.values) - 1
        assert all(0 <= tile.probability <= 1 for tile in found.tiles)


def test_a_story_s_phases_cover_the_known_rows():
    many = list(awkward_series())
    for series, story in zip(many, Captioner.load().caption(many), strict=True):
        known = np.flatnonzero(np.isfinite(series.values)).tolist()
        if len(known) < 2:
            continue
        assert (story.phases[0].start.row, story.phases[-1].end.row) == (known[0], known[-1])
        assert story.phases[0].step is None
        for phase in story.phases:
            assert phase.start.row <= phase.end.row
            assert 0 <= phase.probability <= 1
        for before, phase in itertools.pairwise(story.phases):
            assert known.index(phase.start.row) == known.index(before.end.row) + bool(phase.step)


def test_the_table_s_phases_cover_the_known_rows():
    for series in awkward_series():
        known = np.flatnonzero(np.isfinite(series.values)).tolist()
        found = told(series.values, series.steps)
        assert (found[0][1], found[-1][2], found[0][3]) == (known[0], known[-1], None)
        for (_, _, before, _), (_, first, last, step) in itertools.pairwise(found):
            assert known.index(first) == known.index(before) + bool(step) and first <= last


@pytest.mark.parametrize("count", [20, 100, 1_001, 200_000])
def test_a_step_lands_on_its_row_at_any_length(count):
    row = int(0.37 * count)
    found = told(10.0 * (np.arange(count) >= row) + noise(count, 0.3))
    assert found == [("flat", 0, row - 1, None), ("flat", row, count - 1, "up")]


@pytest.mark.parametrize("count", [11, 90, 30_000])
def test_a_peak_lands_on_its_row_at_any_length(count):
    row = int(0.6 * count)
    found = told(np.interp(np.arange(count), [0, row, count - 1], [0, 10, 3]))
    assert found == [("rise", 0, row, None), ("fall", row, count - 1, None)]


def test_a_line_sampled_unevenly_is_one_rise():
    times = np.append(np.arange(0, 10, 0.05), np.arange(10, 100, 3.0))
    assert told(times, times) == [("rise", 0, len(times) - 1, None)]
    assert len(told(times)) == 2


def test_a_crash_between_two_bins_parts_two_rises():
    rows = np.arange(10_000)
    before, *_, after = told(np.interp(rows, [0, 6_000, 6_040, 9_999], [0, 100, 20, 70]))
    assert before[0] == after[0] == "rise"
    assert 6_000 <= before[2] < after[1] <= 6_040


def test_a_change_in_the_noise_alone_is_a_boundary():
    found = phases.table(
        np.random.default_rng(0).normal(size=(100, 600)) * np.repeat([0.2, 3], 300)
    )
    right = [
        [one.pattern for one in own] == ["flat", "volatile"]
        and abs(own[1].first - 300) <= 600 / BINS
        for own in found
    ]
    assert np.mean(right) >= 0.95


@pytest.mark.parametrize("count", [30, 100, 500])
def test_noise_is_one_phase(count):
    found = phases.table(np.random.default_rng(1).normal(size=(100, count)))
    assert (found.count == 1).mean() >= 0.95


def test_growth_by_factors_is_judged_in_ratios():
    growth = np.interp(np.arange(300), [0, 60, 100, 299], [0, 2.5, 0.5, 7])
    found = outline(np.exp(growth + noise(300, 0.03)))
    assert found.in_ratios
    assert not outline(np.linspace(1, 1000, 300)).in_ratios
    assert not outline(np.repeat([1.0, 100.0], 150)).in_ratios


def test_a_huge_spike_hides_neither_the_season_nor_the_trend():
    rows = np.arange(480)
    values = 50 + rows / 20 + 10 * np.sin(2 * np.pi * rows / 24) + noise(480)
    values[200] = 1e9
    found = outline(values)
    assert [(spike.place, spike.told) for spike in found.spikes] == [(200, True)]
    assert told(values) == [("rise", 0, 479, None)]
    assert found.season.points == 24


@pytest.mark.parametrize("count", [12, 5_000])
def test_an_odd_first_or_last_value_is_a_short_phase(count):
    values = np.append(np.linspace(200, 300, count - 1), 50)
    assert told(values) == [
        ("rise", 0, count - 2, None),
        ("fall", count - 2, count - 1, None),
    ]
    assert told(values[::-1]) == [("rise", 0, 1, None), ("fall", 1, count - 1, None)]


def test_the_table_equals_one_series_at_a_time_in_any_units():
    values = stories.plant(np.random.default_rng(3), 20, longest=300).values - 1e4
    values[::3, ::7], values[5] = np.nan, np.nan
    found = phases.table(values)
    assert found[5] == ()
    for row, own in zip(values, found, strict=True):
        assert [(p.pattern, p.first, p.last, p.step) for p in own] == told(row)
    assert (phases.table(values * 1024).first == found.first).all()
    assert len(phases.table(np.zeros((0, 5)))) == 0


def test_jax_for_many_series_finds_what_numpy_finds_for_a_few():
    charts = charts_of(list(awkward_series())[:120:2])
    few, many = (phases.outlines(charts, many=many) for many in (False, True))
    for ours, theirs in zip(few, many, strict=True):
        np.testing.assert_allclose(ours.tiles, theirs.tiles, atol=0.01)
        assert ours.spikes == theirs.spikes


def test_real_series(shared_data):
    names = "nab_ec2_cpu", "vega_co2", "nab_nyc_taxi"
    series = [read_series(shared_data / "series" / f"{name}.csv")[0] for name in names]
    cpu, co2, taxi = Captioner.load().caption(series)
    assert (cpu.phases[-1].start.time, cpu.phases[-1].step) == ("2014-04-15T00:49:00", "up")
    assert co2.season.points == 12
    assert {phase.pattern for phase in co2.phases} == {"rise"}
    assert taxi.season.points == 48
