"""Captions and matplotlib: why a program fired."""

import numpy as np
from matplotlib.figure import Figure

from narrative.errors import InputError
from truce_jax.captioning.captioner import Captioner
from truce_jax.captioning.repertoire import reductions_of
from truce_jax.captioning.results import Caption, Description
from truce_jax.series import scaling
from truce_jax.series.chart import charts_of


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
    (chart,) = charts_of([description.series], description.axis)
    claim = (caption.pattern, caption.locate)
    ((_, (truth,), _),) = repertoire.assess_charts([chart])
    matches = [
        program
        for program, value in zip(repertoire.programs, truth, strict=True)
        if program.claim == claim and abs(value - caption.truth) < 1e-3
    ]
    if not matches:
        raise InputError("another model made this caption: pass it as `captioner`")
    points = reductions_of(chart)[matches[0].claim.record.reduction, 0]
    pattern, locate = repertoire.activations(matches[0], points)

    figure = Figure(figsize=(7, 6), layout="constrained")
    series, *panels = figure.subplots(4, sharex=True, height_ratios=(3, 1, 1, 1))
    centres = (np.arange(scaling.POINTS) + 0.5) / scaling.POINTS
    if len(chart) <= scaling.POINTS:
        centres = scaling.KNOTS
    positions, heights = chart.profile.position(np.arange(len(chart))), chart.heights[0]
    shown = chart.rows.searchsorted([point.row for point in caption.evidence])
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
