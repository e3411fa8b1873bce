"""Charts are drawn by three libraries, and their alt text is held to the data that went in."""

import dataclasses
import doctest
import re
import types
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import seaborn as sns
from matplotlib import ticker
from matplotlib.figure import Figure

from narrative.errors import InputError
from narrative.writing.writer import Writer
from truce_jax import describe_axes
from truce_jax.captioning.comparison import compare
from truce_jax.reports.alt_text.panes import read_pane

YEARS = np.arange(2001, 2021)
FUELS = pd.DataFrame({"Coal": np.arange(100, 300, 10), "Gas": np.arange(29, 9, -1)}, YEARS)
MONTHLY = FUELS.set_axis(pd.date_range("2020-01", periods=20, freq="MS"))
CITIES = pd.DataFrame(
    {"Men": [3, 9, 5, 4], "Women": [4, 7, 6, 8]}, ["Oslo", "Rome", "Bern", "Lima"]
)


@pytest.fixture
def axes():
    return Figure().subplots()


def long(frame):
    """Three observations around each value, so that seaborn draws their mean with its error."""
    rows = frame.rename_axis("x").reset_index().melt("x", var_name="name")
    return pd.concat([rows.assign(value=rows.value + shift) for shift in (-1, 0, 1)]).reset_index()


def stack_bars(frame, axes, draw="bar", base="bottom"):
    below = np.zeros(len(frame))
    for name, values in frame.items():
        getattr(axes, draw)(frame.index, values, label=name, **{base: below})
        below = below + values.to_numpy()


SEABORN = {"x": "x", "y": "value", "hue": "name", "errorbar": "sd"}
DRAWINGS = {
    "plot": lambda f, ax: (ax.plot(f.index, f.to_numpy()), ax.legend(f.columns)),
    "errorbar": lambda f, ax: [ax.errorbar(f.index, f[c], 2, capsize=3, label=c) for c in f],
    "stackplot": lambda f, ax: ax.stackplot(f.index, f.T.to_numpy(), labels=f.columns),
    "stream": lambda f, ax: ax.stackplot(f.index, f.T.to_numpy(), labels=f, baseline="wiggle"),
    "stacked steps": lambda f, ax: ax.stackplot(f.index, f.T.to_numpy(), labels=f, step="post"),
    "stacked bar": stack_bars,
    "stacked barh": lambda f, ax: stack_bars(f, ax, "barh", "left"),
    "pandas line": lambda f, ax: f.plot(ax=ax),
    "pandas area": lambda f, ax: f.plot.area(ax=ax),
    "pandas unstacked area": lambda f, ax: f.plot.area(ax=ax, stacked=False),
    "pandas bar": lambda f, ax: f.plot.bar(ax=ax, yerr=1, capsize=2),
    "pandas stacked bar": lambda f, ax: f.plot.bar(ax=ax, stacked=True),
    "pandas stacked barh": lambda f, ax: f.plot.barh(ax=ax, stacked=True),
    "seaborn line": lambda f, ax: sns.lineplot(long(f), **SEABORN, ax=ax),
    "seaborn error bars": lambda f, ax: sns.lineplot(long(f), **SEABORN, err_style="bars", ax=ax),
    "seaborn bar": lambda f, ax: sns.barplot(long(f), **SEABORN, capsize=0.2, ax=ax),
    "seaborn points": lambda f, ax: sns.pointplot(long(f), **SEABORN, dodge=True, ax=ax),
}
INDICES = {
    "years": range(2015, 2021),
    "days": pd.date_range("2024-02-27", periods=6),
    "categories": ["Oslo", "Rome", "Bern", "Lima", "Kyiv", "Doha"],
}


@pytest.mark.parametrize("index", INDICES)
@pytest.mark.parametrize("drawing", DRAWINGS)
def test_each_series_is_read_back_with_its_name_its_values_and_its_places(axes, drawing, index):
    random = np.random.default_rng(len(drawing + index))
    values = random.integers(100, 9999, (6, 3)) / 100
    if (
        "area" not in drawing
        and ("stack" not in drawing or "pandas" in drawing)
        and drawing != "stream"
    ):
        values *= random.choice([-1, 1], values.shape)
    frame = pd.DataFrame(values, INDICES[index], ["Ash", "Elm", "Oak"])
    DRAWINGS[drawing](frame, axes)
    pane = read_pane(axes)
    assert sorted(layer.name for layer in pane.layers) == list(frame.columns)
    assert not pane.guides and pane.untold <= {"shading"}
    assert bool(pane.stacks) == bool(re.search(r"\bstack|stream|s area", drawing))
    for layer in pane.layers:
        np.testing.assert_array_equal(layer.values, frame[layer.name])
        if index == "categories":
            assert [pane.along.categories[at] for at in layer.at] == INDICES[index]
        else:
            series = pane.along.series("", layer.at, layer.values, None)
            assert series.resolution == index[:-1]
            assert list(series.times) == list(pd.to_datetime(frame.index.astype(str)))


@pytest.mark.parametrize(
    "drawing", ["stackplot", "pandas area", "stacked bar", "pandas stacked bar"]
)
def test_a_stack_gives_each_layer_s_own_values_and_the_total(axes, drawing):
    DRAWINGS[drawing](FUELS, axes)
    text = describe_axes(axes)
    assert text.startswith("Stacked ")
    assert re.search("Gas fell[^.]* from 29 in 2001 to 10 in 2020", text)
    assert re.search("Coal rose[^.]* from 100 in 2001 to 290 in 2020", text)
    assert re.search("Total rose[^.]* from 129 in 2001 to 300 in 2020", text)
    assert re.search(
        "Gas.» a [^.]*baissé[^.]* de 29 en 2001 à 10 en 2020", describe_axes(axes, lang="fr")
    )


def test_shares_are_told_as_their_axis_labels_them(axes):
    DRAWINGS["stackplot"](FUELS.div(FUELS.sum(axis=1), axis=0), axes)
    axes.yaxis.set_major_formatter(ticker.PercentFormatter(1))
    text = describe_axes(axes)
    assert "Total stayed constant at 100%" in text and re.search(
        r"Gas fell.* 22\.\d+% in 2001", text
    )


@pytest.mark.parametrize(
    ("formatter", "last"),
    [
        (ticker.EngFormatter(), "2.9.million"),
        (lambda y, _: f"${y / 1e6:.1f}M" if y >= 1e6 else f"${y / 1e3:.0f}K", r"\$2.9.million"),
        (lambda y, _: f"{y / 1e6:.2f} millions".replace(".", ","), "2.9.million"),
        ("{x:,.0f}", "2.9.million"),
    ],
)
def test_formatted_ticks_are_still_numbers(axes, formatter, last):
    axes.bar(YEARS, FUELS.Coal * 10_000)
    axes.yaxis.set_major_formatter(formatter)
    assert re.search(f"highest bar is 2020, at {last}", describe_axes(axes))


def engineers(y, _):
    return f"{y / 1000:g} s" if y >= 1000 else f"{y:g} ms"


@pytest.mark.parametrize(
    ("formatter", "label", "highest"),
    [
        (lambda y, _: f"{y / 1000:.0f}", "Distance (km)", "12 km"),
        (lambda y, _: f"{int(y / 1000)}", "", "12"),
        (lambda y, _: f"{y / 1000:.1f}".replace(".", ","), "", "12"),
        (lambda y, _: f"{y:,.0f}".replace(",", "."), "", "12,000"),
        (lambda y, _: f"{y / 1000:g} km", "", "12 km"),
        (lambda y, _: f"{y / 1000:g}k", "Distance (m)", "12,000 m"),
        (lambda y, _: f"{y / 1000:g} k€" if y else "0", "", "€12,000"),
        (lambda y, _: f"CHF {y / 1000:g}m", "", "12 million CHF"),
        (lambda y, _: f"{y / 60:.0f}", "Time (min)", "200 min"),
        (lambda y, _: f"{y // 3600:.0f} h", "", "3.33 h"),
        (lambda y, _: f"{y / 1609.344:.0f} mi", "", r"7.4[56]\d? mi"),
        (lambda y, _: f"{y / 1024:.1f} KiB", "", r"11.7\d* KiB"),
        (lambda y, _: f"{y - 273.15:.1f}", "", "11,726.9|11,726.85?"),
        (lambda y, _: f"{y * 1.8 + 32:.0f}°F", "", "21,632 °F"),
        (engineers, "", "12 s"),
        (ticker.EngFormatter("Hz"), "", "12,000 Hz"),
        (ticker.PercentFormatter(48_000), "", "25%"),
    ],
)
@pytest.mark.parametrize("draw", ["bar", "barh"])
def test_values_are_quoted_as_their_ticks_show_them(axes, draw, formatter, label, highest):
    getattr(axes, draw)(["a", "b"], [12_000, 600])
    axis = axes.yaxis if draw == "bar" else axes.xaxis
    axis.set(major_formatter=formatter, label_text=label)
    assert re.search(f"“a”, at ({highest}), and", describe_axes(axes).replace("\xa0", " "))


@pytest.mark.parametrize("seed", range(12))
def test_any_scaling_of_the_ticks_is_recovered(axes, seed):
    random = np.random.default_rng(seed)
    values, divisor = random.uniform(1, 10, 2) * 10.0 ** random.integers(1, 9), random.uniform(1, 9)
    divisor *= 10 ** np.floor(np.log10(values.max()) - 1)
    axes.plot(values)
    axes.set_ylim(0)
    axes.yaxis.set_major_formatter(lambda y, _: f"{y / divisor:,.{seed % 3}f}")
    np.testing.assert_allclose(read_pane(axes).across.shown(values), values / divisor, rtol=3e-3)


def test_every_figure_follows_the_ticks_of_both_axes(axes):
    axes.plot(np.arange(0, 601, 60), np.arange(2000, 12_001, 1000))
    axes.axhline(5000)
    axes.axvline(120)
    axes.set(xlabel="minute", ylabel="Distance (km)")
    axes.xaxis.set_major_formatter(lambda x, _: f"{x / 60:.1f}")
    axes.set_yticks([0, 5000, 10_000], ["0", "5", "10"])
    text = describe_axes(axes).replace("\xa0", " ")
    assert "from 2 km at minute 0 to 12 km at minute 10" in text
    assert "horizontal line marks 5 km." in text and "vertical line marks 2." in text


def test_bins_and_years_follow_the_ticks():
    binned, yearly = Figure().subplots(2)
    binned.hist([0.1, 0.6, 0.7], bins=[0, 0.5, 1])
    binned.xaxis.set_major_formatter(ticker.PercentFormatter(1))
    assert "highest bar is the one from 50% to 100%, at 2" in describe_axes(binned)
    yearly.plot(np.arange(20), FUELS.Coal)
    yearly.set_xticks([0, 5, 10, 15], YEARS[::5])
    assert "from 100 in 2001 to 290 in 2020" in describe_axes(yearly)


def test_a_multiplier_counts_only_if_the_chart_draws_it():
    first, second = Figure().subplots(1, 2, sharey=True)
    second.bar(["a", "b"], [2.9e6, 1e6])
    assert "at 2.9\xa0million" in describe_axes(second)
    first.yaxis.offsetText.set_visible(False)
    assert "“a”, at 2.9, and" in describe_axes(second)


def test_ticks_that_count_down_are_told_so(axes):
    axes.bar(["a", "b"], [-30, -10])
    axes.yaxis.set_major_formatter(lambda y, _: f"{-y:g}")
    assert "is reversed. The highest bar is “a”, at 30," in describe_axes(axes)


def minutes(y, _):
    return f"{y // 1:.0f}:{y % 1 * 60:02.0f}"


@pytest.mark.parametrize(
    ("ticks", "lowest", "highest"),
    [
        (lambda y, _: f"{10**y:,.0f}", "“10”", "“3,162”"),
        (minutes, "“1:00”", "“3:30”"),
        ({1: "10", 2: "100", 3: "1000"}, "“10”", "an unlabelled position after “1000”"),
        ({1: "0", 2: "1", 4: "9"}, "“0”", "an unlabelled position between “1” and “9”"),
    ],
)
def test_ticks_on_no_one_scale_are_quoted_as_they_are_written(axes, ticks, lowest, highest):
    axes.plot(YEARS, np.linspace(1, 3.5, 20))
    if callable(ticks):
        axes.yaxis.set_major_formatter(ticks)
    else:
        axes.set_yticks([*ticks], ticks.values())
    assert describe_axes(axes) == (
        f"Line chart. The highest point is 2020, at {highest}, and the lowest is 2001, at "
        f"{lowest}. The first is 2001 at {lowest}, and the last is 2020 at {highest}."
    )


@pytest.mark.parametrize("drawing", ["plot", "pandas bar", "seaborn line"])
def test_nothing_is_worked_out_from_times_written_with_a_colon(axes, drawing):
    DRAWINGS[drawing](FUELS / 4, axes)
    axes.axhline(5.25)
    axes.yaxis.set(major_formatter=minutes, inverted=True)
    text = describe_axes(axes)
    assert all(words in text for words in ("is reversed", "at “72:30”", "marks “5:15”"))
    assert not re.search(r"\d", re.sub(r"“\d+:\d\d”|20[012]\d", "", text))


def test_a_stack_of_such_times_is_refused_since_its_heights_have_no_labels(axes):
    DRAWINGS["stackplot"](FUELS, axes)
    axes.yaxis.set_major_formatter(minutes)
    with pytest.raises(InputError, match="holds only marks whose axis is not labelled"):
        describe_axes(axes)


@pytest.mark.parametrize("drawing", ["plot", "pandas bar", "pandas stacked bar"])
def test_series_whose_names_show_two_units_are_neither_ranked_nor_summed(drawing):
    ranks = re.compile("ended higher|is the highest in|Total")
    for names, ranked in ((["east_usd", "west_usd"], True), (["east_usd", "west_jpy"], False)):
        axes = Figure().subplots()
        DRAWINGS[drawing]((FUELS if drawing == "plot" else CITIES).set_axis(names, axis=1), axes)
        assert bool(ranks.search(describe_axes(axes))) == ranked


def test_a_stack_may_sum_to_zero_and_centred_steps_are_not_dated_by_their_edges():
    stack, steps = Figure().subplots(2)
    stack.stackplot(YEARS, FUELS.Coal, -FUELS.Coal)
    assert [layer.values[0] for layer in read_pane(stack).layers] == [100, -100]
    steps.fill_between(YEARS, FUELS.Coal, step="mid")
    assert read_pane(steps).untold == {"shading"}


def test_bands_that_touch_are_no_stack(axes):
    axes.plot(YEARS, FUELS.Coal)
    for low, high in ((0.8, 0.9), (0.9, 1.1), (1.1, 1.2)):
        axes.fill_between(YEARS, low * FUELS.Coal, high * FUELS.Coal)
    axes.fill_between(YEARS, 0, 300, where=YEARS > 2015)
    text = describe_axes(axes)
    assert text.startswith("Line chart.") and text.endswith("cannot cover a shaded band.")
    assert text.count("rose") == 1 and "constant" not in text


def test_error_bars_and_reference_lines_are_named_as_such(axes):
    axes.errorbar(YEARS, FUELS.Coal, yerr=7, xerr=0.2, capsize=3, label="Coal")
    alone = describe_axes(axes)
    assert re.fullmatch(
        r"Line chart\. Coal rose[^.]* 100 in 2001 to 290 in 2020[^.]*\. Error bars[^.]*\.", alone
    )
    axes.axhline(150, label="Target")
    axes.hlines(200, 2001, 2020)
    axes.plot(YEARS, np.full(20, 250), "--", label="Limit")
    axes.plot([2010, 2010], [90, 300])
    added = set(describe_axes(axes).split(". ")) - set(alone.split(". "))
    assert added == {
        "A horizontal line, “Target”, marks 150",
        "A horizontal line marks 200",
        "A horizontal line, “Limit”, marks 250",
        "A vertical line marks 2010",
    }


def test_a_second_axis_is_told_apart_from_the_first_whichever_is_given(axes):
    MONTHLY.plot(ax=axes, secondary_y="Gas")
    axes.right_ax.set_ylabel("m³")
    text = describe_axes(axes)
    assert text == describe_axes(axes.right_ax) == describe_axes(axes.figure)
    assert text.startswith("Line chart. The right axis shows “m³”. On the left axis: Coal rose")
    assert re.search(
        "right axis: Gas fell[^.]* 29 in January 2020 to 10 in August 2021[^.]*.$", text
    )


def test_the_text_opens_with_the_kind_the_title_and_the_axes(axes):
    axes.semilogy(YEARS, 2.0 ** np.arange(20))
    axes.set(title="Cells", xlabel="Year", ylabel="Count")
    assert describe_axes(axes).startswith(
        "Line chart titled “Cells”. The horizontal axis shows “Year”. The vertical axis shows "
        "“Count” and is logarithmic. Count rose"
    )
    assert (
        describe_axes(axes, lang="fr")
        .replace("\xa0", " ")
        .replace("\u202f", " ")
        .startswith(
            "Graphique en courbes intitulé « Cells ». L'axe horizontal indique « Year ». "
            "L'axe vertical indique « Count » et suit une échelle logarithmique."
        )
    )
    axes.invert_yaxis()
    assert "is logarithmic and is reversed" in describe_axes(axes)


def test_a_figure_is_told_chart_by_chart_without_its_colour_bar_or_empty_cells():
    figure = Figure()
    first, second, third, _ = figure.subplots(2, 2).flat
    figure.suptitle("Energy")
    FUELS.Coal.plot(ax=first, title="Burnt")
    CITIES.Men.plot.bar(ax=second)
    sns.heatmap(CITIES, ax=third)
    text = describe_axes(figure)
    assert text == describe_axes(types.SimpleNamespace(figure=figure))  # as seaborn's grids are
    opening, *charts = re.split(r" Chart \d: ", text)
    assert opening == "Figure of 3 charts titled “Energy”."
    assert [chart.lower() for chart in charts[:2]] == [
        describe_axes(a).lower() for a in (first, second)
    ]
    assert charts[2].endswith("cannot cover an image or heat map.")


@pytest.mark.parametrize("seed", range(5))
def test_bar_charts_name_their_highest_and_lowest_bars(axes, seed):
    random = np.random.default_rng(seed)
    bars = pd.Series(random.permutation(90)[:9] - 20, [f"shop {letter}" for letter in "ABCDEFGHI"])
    [
        lambda: axes.bar(bars.index, bars),
        lambda: [axes.barh(name, value, label=name) for name, value in bars.items()],
        lambda: [axes.bar(n, bars[name], label=name) for n, name in enumerate(bars.index)],
        lambda: bars.plot.barh(ax=axes),
        lambda: sns.barplot(x=bars.index, y=bars, hue=bars.index, ax=axes),
    ][seed]()
    assert describe_axes(axes).endswith(
        f"There are 9 bars. The highest bar is “{bars.idxmax()}”, at {bars.max()}, and the lowest "
        f"is “{bars.idxmin()}”, at {bars.min()}."
    )


def test_bars_that_start_at_their_tick_keep_their_category(axes):
    for n, name in enumerate(["Men", "Women", "Men"]):
        axes.bar(np.arange(4) + 0.3 * n, CITIES[name], 0.3, label=f"Group {n}")
    axes.set_xticks(range(4), CITIES.index)
    assert "“Group 2”, the highest bar is “Rome”, at 9, and the lowest is “Oslo”" in (
        describe_axes(axes)
    )


def test_dots_beside_their_categories(axes):
    sns.pointplot(long(CITIES[["Men"]]), x="value", y="x", errorbar="sd", ax=axes)
    text = describe_axes(axes)
    assert "highest point is “Rome”, at 9, and the lowest is “Oslo”, at 3" in text
    assert "Error bars" in text and "marks" not in text


@pytest.mark.parametrize(
    ("draw", "names"),
    [
        (lambda ax: (ax.plot(np.eye(12)), ax.legend("abcdefghijkl")), list("abcdefghijkl")),
        (lambda ax: sns.lineplot(FUELS.assign(Oil=40), ax=ax), ["Coal", "Gas", "Oil"]),
        (
            lambda ax: [(ax.plot(YEARS, v), ax.text(2021, v[2020], n)) for n, v in FUELS.items()],
            ["Coal", "Gas"],
        ),
        (
            lambda ax: sns.lineplot(
                x=[1, 2, 3] * 3, y=range(9), hue=[*"aaaaaabbb"], style=[*"xxxyyyxxx"], ax=ax
            ),
            ["a (x)", "a (y)", "b (x)"],
        ),
        (lambda ax: ax.hist([[1, 2, 2], [2, 3]], label=["a", "b"]), ["a", "b"]),
    ],
)
def test_names_are_found_wherever_the_chart_gives_them(axes, draw, names):
    draw(axes)
    assert [layer.name for layer in read_pane(axes).layers] == names


@pytest.mark.parametrize(
    ("label", "told"),
    [("Share (%)", "by 19 percentage points, from 29%"), ("Temperature", "from 29.° in 2001")],
)
def test_the_axis_label_gives_the_unit_of_every_line(axes, label, told):
    FUELS.plot(ax=axes, ylabel=label)
    text = describe_axes(axes)
    assert re.search(f"Gas fell[^.]* {told}", text) and "66%" not in text


def test_a_line_that_crosses_the_view_between_two_points_is_not_passed_over(axes):
    axes.plot([0, 10, 20], [1, 5, 2], [2, 3, 4], [1, 2, 3])
    axes.set_xlim(1, 9)
    assert describe_axes(axes).endswith("cannot cover some further lines.")


def test_ties_groups_and_histograms():
    tied, grouped, binned = Figure().subplots(3)
    tied.bar(["10", "20", "30"], [5, 5, 1])
    assert "highest bars are “10” and “20”, at 5, and the lowest is “30”, at 1" in describe_axes(
        tied
    )
    CITIES.plot.bar(ax=grouped)
    assert "“Women” is the highest in 3 of the 4 categories" in describe_axes(grouped)
    binned.hist([1, 6, 7, 8, 11, 12], bins=[0, 5, 10, 15])
    assert describe_axes(binned).startswith(
        "Histogram. The highest bar is the one from 5 to 10, at 3"
    )


def test_a_total_beside_its_parts_does_not_lead_them(axes):
    CITIES.assign(Both=CITIES.sum(axis=1)).plot.bar(ax=axes)
    assert describe_axes(axes).startswith(
        "Bar chart. “Both” is the total of the other 2 series, and is not ranked with them. "
        "“Women” is the highest in 3 of the 4 categories"
    )


def test_seasonal_lines_are_compared_year_on_year(axes):
    year = np.array([1, 4, 10, 9, 8, 7, 8, 9, 10, 14, 18, 22.0])
    shops = {"North": np.kron([10, 11, 12], year), "South": np.kron([20, 18, 16], year)}
    pd.DataFrame(shops, pd.date_range("2022-01", periods=36, freq="MS")).plot(ax=axes)
    text = describe_axes(axes)
    assert "South fell by 20% (from an average of 200 in 2022 to 160 in 2024)" in text
    assert "South rose" not in text and "factor" not in text


def test_a_category_without_a_label_is_not_given_one(axes):
    pd.Series(np.abs(np.arange(26) - 12), list("abcdefghijklmnopqrstuvwxyz")).plot(ax=axes)
    assert re.search(
        "lowest is (“m”|an unlabelled position between “k” and “p”), at 0", describe_axes(axes)
    )


@pytest.mark.parametrize(
    ("index", "label", "start"),
    [
        (pd.date_range("2024-03-01", periods=9, freq="B"), "", "on 1 March 2024"),
        (pd.date_range("2024-03-03", periods=9, freq="W"), "", "on 3 March 2024"),
        (pd.date_range("2024-03-01", periods=9, freq="ME"), "", "in March 2024"),
        (
            pd.date_range("2024-03-01", periods=9, freq="QE"),
            "",
            "in (Q1|the first quarter of) 2024",
        ),
        (pd.date_range("2024-03-01 09:00", periods=9, freq="15min"), "", "9:00 AM"),
        (pd.to_datetime([0, 1, 3], unit="h", utc=True).tz_convert("Asia/Tokyo"), "", "9:00 AM"),
        (np.arange(2020.25, 2021, 1 / 12), "", "in April 2020"),
        (range(1500, 1509), "Year", "in 1500"),
        (range(2000, 2009), "step", "at step 2,000"),
        (range(1800, 2100, 50), "Speed", "at Speed 1,800"),
        (range(9), "", "at x = 0"),
    ],
)
def test_times_keep_their_form(axes, index, label, start):
    pd.Series(np.arange(len(index)) + 50, index).plot(ax=axes, xlabel=label)
    assert re.search(f"from 50 [^.]*{start}", describe_axes(axes))


def test_only_what_is_in_view_is_told_and_as_it_looks(axes):
    days = np.datetime64("2024-03-01") + np.arange(30)
    axes.plot(days, np.arange(30) * 10, label="Sales")
    axes.plot(days, np.linspace(100, 105, 30), label="Costs")
    axes.plot(days, np.linspace(20, 5, 30), label="Tax")
    axes.plot(days, -np.arange(30), label="Hidden", visible=False)
    text = describe_axes(axes)
    assert "Costs stayed flat" in text and "Tax fell" in text and "Hidden" not in text
    axes.set(xlim=(days[10], days[20]), ylim=(0, 150))
    text = describe_axes(axes)
    assert "from 100 on 11 March 2024 to 200 on 21 March" in text and "beyond the edge" in text


@pytest.mark.parametrize("count", [2, 40])
def test_several_lines_are_compared_in_a_paragraph(axes, count):
    walks = 100 + np.random.default_rng(0).normal(1, 1, (20, count)).cumsum(0)
    frame = pd.DataFrame(walks, YEARS, [f"Site {n}" for n in range(count)]).round(1)
    sns.lineplot(frame, dashes=False, ax=axes) if count == 2 else frame.plot(ax=axes)
    text = describe_axes(axes)
    assert text.endswith(compare(frame.rename_axis("year").reset_index()).summary)
    assert len(text) < 1200


def test_a_scatter_plot_gives_its_ranges_and_its_rank_correlation(axes):
    frame = pd.DataFrame(np.random.default_rng(0).integers(0, 99, (50, 2)).cumsum(1))
    axes.scatter(frame[0], frame[1])
    (left, low), (right, high) = frame.min(), frame.max()
    assert describe_axes(axes) == (
        f"Scatter plot. 50 points lie between {left} and {right}, with values from {low} to "
        f"{high}. Their rank correlation is {frame.corr('spearman').iloc[0, 1]:.2f}."
    )


@pytest.mark.parametrize(
    ("draw", "named"),
    [
        (lambda ax: None, "no line"),
        (lambda ax: ax.pie([1, 2]), "a pie chart"),
        (lambda ax: sns.violinplot(long(CITIES), y="x", x="value", ax=ax), "a violin plot"),
        (lambda ax: sns.boxenplot(long(CITIES), x="x", y="value", ax=ax), "a letter-value plot"),
        (lambda ax: sns.violinplot(long(CITIES), x="x", y="value", ax=ax), "a violin plot"),
        (lambda ax: sns.stripplot(long(CITIES), x="x", y="value", ax=ax), "other marks"),
        (lambda ax: ax.plot(np.cos(YEARS), np.sin(YEARS)), "doubles back"),
        (lambda ax: ax.bar(["a", "b", "c"], [5, 2, -1], bottom=[0, 5, 7]), "floating bars"),
        (lambda ax: [ax.bar(n, 2, bottom=2 * n) for n in range(3)], "floating bars"),
        (lambda ax: ax.plot([1, 2, 3], ["low", "high", "low"]), "not labelled with numbers"),
        (lambda ax: ax.figure.add_subplot(polar=True).plot([1, 2, 3]), "not a flat rectangle"),
    ],
)
def test_what_cannot_be_described_is_refused_by_name(axes, draw, named):
    draw(axes)
    with pytest.raises(InputError, match=named):
        describe_axes(axes.figure)


def test_the_smallest_of_many_series_are_counted_and_not_told(axes):
    axes.plot(["a", "b"], [[6, 1, 4, 3, 2, 5]] * 2)
    text = describe_axes(axes)
    assert re.findall(r"every value is (\d)", text) == list("6435")
    assert text.endswith("2 other series are not described.")


def test_a_falsified_field_makes_each_kind_of_claim_fail(monkeypatch):
    bars, cloud = Figure().subplots(2)
    CITIES.assign(**{name: n for n, name in enumerate("abcd")}).plot.bar(ax=bars, title="Cities")
    cloud.scatter(np.arange(12) ** 2, np.arange(12) % 5 + 1)
    cloud.set(yscale="symlog", ylim=(4, 1), ylabel="Size")
    written, write = [], Writer.sentence
    monkeypatch.setattr(Writer, "sentence", lambda *a: written.append(write(*a)) or written[-1])
    describe_axes([bars, cloud])
    claims = {claim.kind: claim for one in reversed(written) for claim in one.claims}
    false = {
        "shows": {"count": 3, "items": ["Towns"]},
        "axis": {"label": "Mass", "scale": "log", "reversed": False},
        "rank": {"rank": "highest", "value": 5, "count": 2, "quotes": (1,)},
        "cloud": {"count": 11, "start": 1, "end": 10, "low": 0, "high": 6, "correlation": 0.9},
        "leader": {"name": "Men", "wins": 4, "of": 5},
    }
    for kind, fields in false.items():
        changed = {key: dataclasses.replace(claims[kind], **{key: fields[key]}) for key in fields}
        assert [(kind, key) for key, claim in changed.items() if claim.holds()] == []


def test_the_manual_s_example():
    page = Path(__file__).parents[3] / "docs" / "alt-text.md"
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    result = doctest.testfile(str(page), False, optionflags=flags, encoding="utf-8")
    assert result.attempted and not result.failed


def test_what_is_no_chart_is_refused_with_the_name_of_its_library():
    with pytest.raises(InputError, match="this DataFrame comes from pandas"):
        describe_axes(FUELS)
    plotly = type("Figure", (), {"__module__": "plotly.graph_objs._figure"})()
    for given in (plotly, [plotly]):
        with pytest.raises(InputError, match=r"only a matplotlib .* Figure comes from plotly: "):
            describe_axes(given)
