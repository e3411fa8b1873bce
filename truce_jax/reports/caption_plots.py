"""Captions and matplotlib: why a program fired, and alt text for a chart that is already drawn."""

import dataclasses
from typing import Any

import matplotlib.dates
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from narrative.errors import InputError
from narrative.reading import Series, read_series
from truce_jax.captioning.captioner import Captioner
from truce_jax.captioning.chart import Chart
from truce_jax.captioning.results import Caption, Description
from truce_jax.series import scaling


def plot_program(
    description: Description, caption: Caption | None = None, *, captioner: Captioner | None = None
) -> Figure:
    """The series and its evidence, over the program's pattern, its locate and their product.

    `caption` is one of the description's, by default the first. `captioner` is the one that made
    it, by default the bundled one.
    """
    if caption is None and description.captions:
        caption = description.captions[0]
    if caption is None or caption not in description.captions:
        raise InputError(f"{description.name!r} has no such caption, so no program to plot")
    repertoire = (captioner or Captioner.load()).repertoire
    chart = Chart(description.series, description.axis)
    claim = (caption.pattern, caption.locate)
    truth = repertoire.assess(np.array(chart.reductions)).truth[0]
    matches = [
        program
        for program, value in zip(repertoire.programs, truth, strict=True)
        if program.claim == claim and abs(value - caption.truth) < 1e-3
    ]
    if not matches:
        raise InputError("another model made this caption: pass it as `captioner`")
    points = chart.reductions[matches[0].claim.record.reduction, 0]
    pattern, locate = repertoire.activations(matches[0], points)

    figure = Figure(figsize=(7, 6), layout="constrained")
    series, *panels = figure.subplots(4, sharex=True, height_ratios=(3, 1, 1, 1))
    centres = (np.arange(scaling.POINTS) + 0.5) / scaling.POINTS
    if len(chart) <= scaling.POINTS:
        centres = scaling.KNOTS
    positions, heights = chart.profile.position(np.arange(len(chart))), chart.heights[0]
    shown = [chart.index(point) for point in caption.evidence]
    series.plot(positions, heights, color="0.25", linewidth=1, label="series")
    series.plot(centres, points, "o:", color="C0", markersize=4, label="what the program reads")
    series.plot(positions[shown], heights[shown], "D", color="C3", label="evidence")
    series.set_title(f"{description.name}: {caption.text} ({caption.truth:.2f})", parse_math=False)
    series.set(ylabel="height on the chart", ylim=(-5, 105))
    series.legend(fontsize="small")
    names = (f"pattern\n{caption.pattern}", f"locate\n{caption.locate}", "product")
    for panel, name, values in zip(panels, names, (pattern, locate, pattern * locate), strict=True):
        panel.bar(centres, values, width=0.07, color="C3" if name == "product" else "C0")
        panel.set(ylabel=name, ylim=(0, 1.05 * (1 if values is pattern else locate.max())))
    panels[-1].set_xlabel("share of the time")
    return figure


def describe_axes(axes: Axes, *, lang: str = "en", captioner: Captioner | None = None) -> str:
    """Alt text for the lines of a matplotlib chart: a summary of each, as far as it is in view.

    The y limits are the axis, so a line that looks flat is called flat. Labels are the names.
    """
    if axes.name != "rectilinear" or (axes.get_xscale(), axes.get_yscale()) != ("linear", "linear"):
        raise InputError(
            "only a chart with linear x and y scales can be described, as others change its "
            "shapes: caption the values themselves with Captioner.caption"
        )
    # Lines that span the chart, from axhline and axvline, are not in data coordinates.
    drawn = [line for line in axes.get_lines() if line.get_transform() is axes.transData]
    lines = [line for line in drawn if line.get_visible() and np.size(line.get_xydata())]
    if not lines:
        raise InputError("the chart has no line to describe: draw one with Axes.plot")
    found = [_series_of(line, axes, number, len(lines)) for number, line in enumerate(lines, 1)]
    low, high = sorted(axes.get_ylim())
    descriptions = (captioner or Captioner.load()).caption(found, axis=(low, high), lang=lang)
    return " ".join(description.summary for description in descriptions)


def _series_of(line: Line2D, axes: Axes, number: int, count: int) -> Series:
    label = str(line.get_label())
    if label.startswith("_"):
        label = f"#{number}" if count > 1 else axes.get_ylabel() or axes.get_title()
    x, y = np.asarray(line.get_xydata(), np.float64).T
    start, end = sorted(axes.get_xlim())
    visible = np.flatnonzero((x >= start) & (x <= end))
    visible = visible[np.argsort(x[visible], kind="stable")]
    x, y = x[visible], np.where(np.isfinite(y[visible]), y[visible], np.nan)
    if np.isnan(y).all():
        return Series(name=label, values=y)
    if frequency := getattr(axes, "freq", None):
        times = _period_starts(x.astype(np.int64), frequency)
    elif _shows_dates(axes):
        zone = axes.xaxis.get_units()
        # A float of days holds a date to within microseconds, so they are rounded away.
        times = [
            moment.replace(tzinfo=None, microsecond=moment.microsecond // 1000 * 1000)
            for moment in matplotlib.dates.num2date(x + 5e-4 / 86_400, zone)
        ]
    else:
        return Series(name=label, values=y, steps=x, time_column=axes.get_xlabel() or "x =")
    (series,) = read_series({"time": times, "value": y}, time_column="time")
    return dataclasses.replace(series, name=label)


def _period_starts(ordinals: np.ndarray, frequency: Any) -> Any:
    """pandas plots regular times as numbered periods, and leaves their frequency on the axes."""
    if getattr(frequency, "freqstr", frequency) == "B":
        return np.busday_offset(np.datetime64("1970-01-01"), ordinals)
    import pandas

    return pandas.PeriodIndex.from_ordinals(ordinals, freq=frequency).to_timestamp().to_numpy()


def _shows_dates(axes: Axes) -> bool:
    converter = axes.xaxis.get_converter()
    return converter is not None and "date" in type(converter).__name__.lower()
