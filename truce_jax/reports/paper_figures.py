"""The paper's coverage (Figure 4), captions (5 and 6) and locates (7), and scores over steps."""

import io
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from narrative.files import write_atomically
from truce_jax.data.corpus import Example
from truce_jax.evaluation.comparison import Seeds
from truce_jax.evaluation.judge import judge
from truce_jax.evaluation.tables import COLUMNS

_LINE, _FALSE = "#1f5fa8", "#c0262d"
_SAMPLES = 12
_MARKERS = "osD^vP"
_OVER_STEPS = ("true", "true_of_others", "distinct_claims", "cider", "bleu4", "perplexity")


def plot_coverage(curves: Mapping[str, Sequence[Mapping[str, float]]], path: Path) -> None:
    """A line a system, through its settings of top-p."""
    figure = Figure(figsize=(8, 4.2), layout="constrained")
    axes = figure.subplots()
    for index, (name, points) in enumerate(curves.items()):
        xs, ys = ([point[key] for point in points] for key in ("coverage", "true"))
        axes.plot(xs, ys, marker=_MARKERS[index % len(_MARKERS)], markersize=4, label=name)
        axes.scatter(xs[0], ys[0], s=110, facecolors="none", edgecolors="grey")
    tried = [point["top_p"] for points in curves.values() for point in points]
    axes.set_title(f"Sampling, from top-p {min(tried)} (circled) to {max(tried)}")
    axes.set(xlabel="References covered", ylabel="Samples judged true")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right center")
    _save(figure, path)


def plot_locates(locates: Mapping[str, Mapping[str, Sequence[float]]], path: Path) -> None:
    """Each module's weights on its Gaussians, and the curve that they add up to."""
    figure, grid = _grid(len(locates), columns=4 if len(locates) == 4 else 3, height=2.3)
    for axes, (name, module) in zip(grid, locates.items(), strict=True):
        weights, curve = module["weights"], np.array(module["curve"])
        means = np.linspace(0, 1, len(weights))
        axes.bar(means, weights, width=0.4 / len(weights), color="#c5d5e8")
        axes.plot(np.linspace(0, 1, len(curve)), curve / curve.max(), color=_LINE)
        axes.set(ylim=(0, 1.05), xlabel="Relative time")
        axes.set_title(name, parse_math=False)
    figure.suptitle("Bars: the weight of each Gaussian. Line: their sum, scaled to a height of 1.")
    _save(figure, path)


def plot_samples(systems: Mapping[str, Sequence[Example]], path: Path) -> None:
    """Series spread evenly through the split, each with every system's caption."""
    first = next(iter(systems.values()))
    rows = np.linspace(0, len(first) - 1, min(_SAMPLES, len(first))).astype(int)
    figure, grid = _grid(len(rows), columns=3, height=1.8 + 0.2 * len(systems))
    for axes, row in zip(grid, rows, strict=True):
        series = first[row].series
        axes.plot(series, color=_LINE)
        axes.set(ylim=(-2, 102), xticks=[], yticks=[0, 50, 100])
        for line, (name, predictions) in enumerate(systems.items()):
            (caption,) = predictions[row].captions
            true = judge(caption, series)
            label = caption if len(systems) == 1 else f"{name}: {caption}"
            axes.annotate(
                ("✓ " if true else "✗ ") + textwrap.shorten(label, 66, placeholder="…"),
                (0, 0),
                xytext=(0, -13 - 12 * line),
                xycoords="axes fraction",
                textcoords="offset points",
                fontsize=7.5,
                color="black" if true else _FALSE,
                parse_math=False,
            )
    figure.suptitle("✗ marks a caption that the judge finds false, or does not understand.")
    _save(figure, path)


def plot_steps(tables: Mapping[str, Sequence[Seeds]], path: Path) -> None:
    """For each data set, a panel a metric and a line a config. A baseline's is level and dashed."""
    heights = [5 + 0.25 * len(groups) for groups in tables.values()]  # with room for the legend
    figure = Figure(figsize=(11.5, sum(heights)), layout="constrained")
    parts = figure.subfigures(len(tables), squeeze=False, height_ratios=heights)
    for part, (title, groups) in zip(parts.flat, tables.items(), strict=True):
        part.suptitle(f"{title}. Faint lines are single seeds.", parse_math=False)
        for axes, key in zip(part.subplots(2, 3).flat, _OVER_STEPS, strict=True):
            lines = [_draw_steps(axes, seeds, key, n) for n, seeds in enumerate(groups)]
            axes.set(title=COLUMNS[key][0], xlabel="Step")
            axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
            if COLUMNS[key][1].endswith("%"):
                axes.yaxis.set_major_formatter(PercentFormatter(1))
                axes.set_ylim(top=min(axes.get_ylim()[1], 1.005))
            axes.grid(alpha=0.3)
        legend = part.legend(lines, [seeds.name for seeds in groups], loc="outside lower center")
        for text in legend.get_texts():
            text.set_parse_math(False)
    _save(figure, path)


def _draw_steps(axes: Axes, seeds: Seeds, key: str, number: int) -> Line2D:
    """The mean, at the steps that every seed has kept."""
    colour, names = f"C{number}", {one.name for one in seeds}
    if not seeds.values("step"):
        return axes.axhline(fmean(seeds.values(key) or [np.nan]), color=colour, linestyle="--")
    for name in names:
        own = Seeds(one for one in seeds if one.name == name)
        axes.plot(own.values("step"), own.values(key), color=colour, alpha=0.3, linewidth=1)
    shared = [at for at in seeds.by_step() if len(at) == len(names)]
    xs, ys = ([fmean(at.values(name)) for at in shared] for name in ("step", key))
    return axes.plot(xs, ys, color=colour, marker=_MARKERS[number % len(_MARKERS)], markersize=4)[0]


def _grid(count: int, *, columns: int, height: float) -> tuple[Figure, list[Axes]]:
    rows = -(-count // columns)
    figure = Figure(figsize=(11.5, 0.4 + height * rows), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, index + 1) for index in range(count)]


def _save(figure: Figure, path: Path) -> None:
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=90)
    write_atomically(path, image.getvalue())
