"""Histograms, box plots, pyramids and groups are held to the samples that they were drawn from."""

import dataclasses
import re

import numpy as np
import pandas as pd
import pytest
import seaborn as sns
from matplotlib import cbook, ticker
from matplotlib.figure import Figure

from narrative.writing.writer import Writer
from tests.trials import humps_and_groups as trial
from truce_jax import describe_axes
from truce_jax.reports.alt_text.panes import read_pane
from truce_jax.reports.alt_text.tex import as_drawn

# seaborn still gives matplotlib's `bxp` its old argument.
pytestmark = pytest.mark.filterwarnings("ignore:vert")

RANDOM = np.random.default_rng(0)
SAMPLES = {"a": RANDOM.normal(20, 2, 300).round(1), "b": RANDOM.normal(32, 2, 200).round(1)}
LONG = pd.concat(pd.DataFrame({"hue": name, "value": one}) for name, one in SAMPLES.items())
LONG = LONG.assign(day=["Thu", "Fri"] * 250).reset_index()
EDGES = np.arange(12, 42, 2)
AGES, MEN, WOMEN = ["0-19", "20-39", "40-59", "60+"], [50, 70, 65, 20], [48, 71, 67, 33]


@pytest.fixture
def axes():
    return Figure().subplots()


def told(chart, lang="en"):
    return re.sub(r"\s", " ", describe_axes(chart, lang=lang))


def hist(axes, way, **options):
    axes.hist([*SAMPLES.values()], EDGES, label=[*SAMPLES], orientation=way, **options)


def histplot(axes, way, **options):
    place = {"x" if way == "vertical" else "y": "value"}
    sns.histplot(LONG, hue="hue", bins=EDGES, element="step", ax=axes, **place, **options)


def stairs(axes, way, **options):
    for name, sample in SAMPLES.items():
        axes.stairs(*np.histogram(sample, EDGES), label=name, orientation=way, **options)


@pytest.mark.parametrize("way", ["vertical", "horizontal"])
@pytest.mark.parametrize(
    ("draw", "options"),
    [
        (hist, {"histtype": "step"}),
        (hist, {"histtype": "step", "log": True}),
        (hist, {"histtype": "stepfilled"}),
        (hist, {"histtype": "stepfilled", "stacked": True}),
        (histplot, {"kde": True}),
        (histplot, {"fill": False}),
        (histplot, {"multiple": "stack"}),
        (stairs, {"baseline": None}),
        (stairs, {"fill": True}),
    ],
)
def test_steps_are_read_back_as_numpy_counts_them(axes, draw, options, way):
    draw(axes, way, **options)
    layers = read_pane(axes).layers
    assert sorted(layer.name for layer in layers) == ["a", "b"]
    for layer in layers:
        np.testing.assert_array_equal(layer.values, np.histogram(SAMPLES[layer.name], EDGES)[0])
        np.testing.assert_array_equal(layer.at, EDGES[1:] - 1)
    most = np.histogram(SAMPLES["a"], EDGES)[0].max()
    assert re.search(f"“a”, the highest (bar|step) is the one from 18 to 20, at {most}", told(axes))
    assert f"« a », la plus grande valeur est {most} (classe de 18 à 20)" in told(axes, "fr")


def test_unfilled_outlines_are_a_stack_only_if_the_chart_shows_it():
    shown, unknown = Figure().subplots(2)
    shown.hist([[0, 1, 1], [0, 0, 0, 1]], [0, 1, 2], histtype="step", stacked=True, label=[*"ab"])
    assert "“b”, the highest bar is the one from 0 to 1, at 3" in told(shown)
    histplot(unknown, "vertical", fill=False, multiple="stack")
    assert "cannot cover whether the outlines are stacked" in told(unknown)


@pytest.mark.parametrize(
    ("edges", "step"),
    [
        (range(2001, 2005), "2002 to 2003"),
        (pd.date_range("2024-01", periods=4, freq="MS"), "February 2024 to March 2024"),
    ],
)
def test_stairs_over_time_are_dated_by_their_edges(axes, edges, step):
    axes.stairs([3, 4, 2], edges)
    assert told(axes).startswith(f"Step chart. The highest step is the one from {step}, at 4")


@pytest.mark.parametrize("draw", [sns.ecdfplot, sns.kdeplot, lambda one, ax: ax.ecdf(one)])
def test_other_curves_of_a_distribution_are_no_histogram(axes, draw):
    draw(SAMPLES["a"], ax=axes)
    assert told(axes).startswith("Line chart.")


@pytest.mark.parametrize("seed", range(24))
def test_boxes_are_read_back_as_matplotlib_works_them_out(axes, seed):
    random = np.random.default_rng(seed)
    keys = ("notch", "showfliers", "showcaps", "showmeans", "meanline")
    options = {key: bool(random.integers(2)) for key in keys}
    sideways, filled = map(bool, random.integers(2, size=2))
    frame = pd.DataFrame(random.standard_t(2, (40, 2)).round(2), columns=["Thu", "Fri"])
    samples = {(day, None): frame[day] for day in frame}
    if seed % 3 == 0:
        way = "horizontal" if sideways else "vertical"
        axes.boxplot(frame, tick_labels=[*frame], orientation=way, patch_artist=filled, **options)
    elif seed % 3 == 1:
        frame.plot.box(ax=axes, vert=not sideways, patch_artist=filled, **options)
    else:
        places = dict(zip("yx" if sideways else "xy", ["day", "value"], strict=True))
        sns.boxplot(LONG, hue="hue", fill=filled, ax=axes, **places, **options)
        samples = dict(iter(LONG.groupby(["day", "hue"]).value))
    pane = read_pane(axes)
    boxes = {
        (pane.along.categories[at], box.name): box
        for layer in pane.layers
        for at, box in zip(layer.at, layer.boxes, strict=True)
    }
    assert boxes.keys() == samples.keys() and not pane.guides
    for key, sample in samples.items():
        (stats,) = cbook.boxplot_stats(sample.to_numpy())
        levels = [stats[name] for name in ("whislo", "q1", "med", "q3", "whishi")]
        np.testing.assert_allclose(boxes[key].levels, levels)
        assert list(boxes[key].outliers) == list(stats["fliers"]) * options["showfliers"]
    assert told(axes).count("the box runs") == told(axes, "fr").count("la boîte va") == len(boxes)


def test_the_words_for_one_box_and_for_many():
    one, many = Figure().subplots(2)
    one.boxplot([1, 2, 3, 4, 30])
    assert told(one) == (
        "Box plot. The median is 3, the box runs from 2 to 4, and the whiskers from 1 to 4, with "
        "one outlier at 30."
    )
    one.set_ylim(0, 9)
    assert "beyond the edge" in told(one)
    for start in (1, 0):  # so that the ticks are not in order
        places = range(start, 10, 2)
        labels = ["abcdefghij"[place] for place in places]
        many.boxplot([[n, n + 2] for n in places], positions=places, tick_labels=labels)
    text = told(many)
    assert "highest median is 10, for “j”, and the lowest is 1, for “a”" in text
    assert text.endswith("The other 8 boxes are not described.")


@pytest.mark.parametrize("xmax", [1, 0.7, 3, 100, 1234.5, 7e6])
@pytest.mark.parametrize("decimals", [None, 0])
def test_percent_axes_are_read_exactly(axes, xmax, decimals):
    axes.barh(["a", "b"], [0.0123 * xmax, 0.004 * xmax])
    axes.xaxis.set_major_formatter(ticker.PercentFormatter(xmax, decimals))
    assert "“a”, at 1.23%, and the lowest is “b”, at 0.4%" in told(axes)
    assert "1,23 % (« a »)" in told(axes, "fr")


def negated(figure):
    axes = figure.subplots()
    pd.DataFrame({"Women": WOMEN, "Men": np.negative(MEN)}, AGES).plot.barh(stacked=True, ax=axes)
    return axes


def unsigned(figure):
    negated(figure).xaxis.set_major_formatter(lambda x, _: f"{abs(x):.0f}")


def by_seaborn(figure):
    values, sexes = [*np.negative(MEN), *WOMEN], np.repeat(["Men", "Women"], 4)
    sns.barplot(x=values, y=AGES * 2, hue=sexes, dodge=False, ax=figure.subplots())


def halves(figure):
    left, right = figure.subplots(1, 2)
    left.barh(AGES, MEN)
    right.barh(AGES, WOMEN)
    left.set(title="Men", xinverted=True)
    right.set(title="Women", yticks=[])


def twins(figure):
    right = figure.subplots(subplot_kw={"xlim": (-80, 80)})
    right.barh(AGES, WOMEN, label="Women")
    left = right.twiny()
    left.barh(AGES, MEN, label="Men")
    left.set_xlim(80, -80)


@pytest.mark.parametrize("draw", [negated, unsigned, by_seaborn, halves, twins])
def test_a_pyramid_is_told_alike_however_it_is_drawn(draw):
    draw(figure := Figure())
    assert told(figure) == (
        "Population pyramid. The bars of “Men” run to the left and those of “Women” to the right, "
        "and each is told by its length. “Women” is the highest in 3 of the 4 categories that the "
        "series share. For “Men”, the longest bar is “20-39”, at 70, and the shortest is “60+”, at "
        "20. The others are “0-19” at 50 and “40-59” at 65. For “Women”, the longest bar is "
        "“20-39”, at 71, and the shortest is “60+”, at 33. The others are “0-19” at 48 and “40-59” "
        "at 67."
    )
    assert told(figure, "fr").startswith("Pyramide des âges. Les barres de la série « Men » vont")


def test_losses_stay_negative_unless_their_axis_drops_the_sign(axes):
    pd.DataFrame({"Loss": [-1, -3], "Gain": [4, 2]}, AGES[:2]).plot.barh(stacked=True, ax=axes)
    assert "at -3" in told(axes)
    axes.xaxis.set_major_formatter(lambda x, _: f"{abs(x):.0f}")
    assert re.match(r"Back-to-back bar chart.* longest bar is “20-39”, at 3,", told(axes))


@pytest.mark.parametrize(
    ("label", "drawn"),
    [
        (r"CO$_2$ ($\mu$g m$^{-3}$)", "CO₂ (μg m⁻³)"),
        (r"$\hat{y} = \beta_0 + \beta_1 x$", "ŷ = β₀ + β₁ x"),
        (r"$\log_{10}(M/M_\odot)$", "log₁₀(M/M_⊙)"),
        (r"$T_\mathrm{eff}\ [\mathrm{K}]$", "T_eff [K]"),
        (r"$2 \times 10^{5}$, $\frac{3\pi}{2}$, $e^{-x/2}$", "2 × 10⁵, 3π/2, e^(-x/2)"),
        (r"$\left|x\right| \leq 5\%$", "|x| ≤ 5%"),
        (r"Price in \$, $n$", "Price in $, n"),
        ("$5 to $10", "$5 to $10"),
        ("snake_case in US$", "snake_case in US$"),
    ],
)
def test_mathematics_is_given_as_it_is_drawn(label, drawn):
    assert as_drawn(label) == drawn


def test_no_text_of_a_chart_is_left_as_tex(axes):
    axes.bar([r"$\alpha$", "b"], [1, 2], label=r"$\beta$")
    axes.plot([0, 1], [3, 5], "o-")
    axes.legend([r"$\gamma$"])
    axes.axhline(1, label=r"$\delta$")
    axes.text(0, 1, r"at $\epsilon$ here")
    axes.set(title=r"$\zeta$", xlabel=r"$\eta$", ylabel=r"$\theta$")
    axes.figure.suptitle(r"$\iota$")
    text = told(axes)
    assert set("αβγδεζηθι") <= set(text) and "$" not in text


@pytest.mark.parametrize("stat", ["count", "density", "percent"])
def test_humps_are_named_by_their_tops_whatever_the_heights_are_shares_of(axes, stat):
    sns.histplot(LONG.value, bins=EDGES, stat=stat, ax=axes)
    assert re.search(
        r"2 clear humps, whose tops are the one from 18 to 20 .* from 3\d to", told(axes)
    )
    assert "2 bosses" in told(axes, "fr")


def test_a_wide_bin_makes_no_hump(axes):
    axes.hist(np.arange(2200), np.cumsum([0, *[300] * 3, *[100] * 4, *[300] * 3]))
    assert "hump" not in told(axes)


def test_groups_are_found_by_their_gaps_or_named_by_their_hue():
    plain, coloured = Figure().subplots(2)
    points = LONG.assign(x=np.random.default_rng(1).normal(size=500) + 5 * (LONG.hue == "b"))
    plain.scatter(points.x, points.value)
    sns.scatterplot(points, x="x", y="value", hue="hue", ax=coloured)
    for number, (name, sample) in enumerate(SAMPLES.items(), 1):
        words = f"{len(sample)} points lie between \\S+ and \\S+, with values from {sample.min():g}"
        assert re.search(f"2 groups.* In group {number}, {words}", told(plain))
        assert re.search(f"For “{name}”, {words}", told(coloured))
    assert "en 2 groupes" in told(plain, "fr") and "cannot" not in told(coloured)


@pytest.mark.parametrize(
    ("samples", "count"),
    [(trial.HISTOGRAMS, lambda sample: trial.humps(sample, 20)), (trial.SCATTERS, trial.groups)],
)
def test_noise_is_seldom_named_and_clear_mixtures_are_found(samples, count):
    random, false, found = np.random.default_rng(2), [], []
    for name, (crowds, draw) in samples.items():
        if crowds == 1:
            false += [count(draw(random, size)) > 1 for size in (100, 1000) * 4]
        elif re.search("[68] apart", name):
            found += [count(draw(random, 1000)) == crowds for _ in range(4)]
    assert np.mean(false) < 0.04 and np.mean(found) > 0.9


def test_a_falsified_field_makes_each_kind_of_claim_fail(monkeypatch):
    charts = Figure().subplots(3)
    charts[0].hist(LONG.value, EDGES)
    charts[1].boxplot([1, 2, 3, 4, 30])
    charts[2].scatter(LONG.value, LONG.value.to_numpy()[::-1] % 1)
    written, write = [], Writer.sentence
    monkeypatch.setattr(Writer, "sentence", lambda *a: written.append(write(*a)) or written[-1])
    describe_axes(charts)
    claims = {claim.kind: claim for one in written for claim in one.claims}
    false = {
        "humps": {"count": 3, "quotes": (2, 10), "valleys": [2]},
        "box": {"levels": [1, 2, 3, 4, 5], "outliers": 2, "farthest": [30, 31]},
        "groups": {"count": 3, "rows": [np.arange(0, 500, 2), np.arange(1, 500, 2)]},
    }
    for kind, fields in false.items():
        changed = {key: dataclasses.replace(claims[kind], **{key: fields[key]}) for key in fields}
        assert [(kind, key) for key, claim in changed.items() if claim.holds()] == []
