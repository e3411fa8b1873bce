"""Stacked counts over time."""

import numpy as np

from narrative.showing import axes, labels, svg
from narrative.showing.axes import numbers
from narrative.showing.charts import Counts
from narrative.showing.citations import Citations, lit_by
from narrative.showing.labels import Label
from narrative.showing.markup import words
from narrative.showing.plot import Plot

# Red and amber are kept for the layers that have a tone. A second layer of one tone is paler.
_COLOURS = {"alert": ("t0", "t1"), "note": ("t2", "t3"), None: ("t4", "t5", "t6", "t7")}
_THINNEST = 0.008  # of the height, so that one fatal line shows among a million others


def draw_counts(chart: Counts, citations: Citations, lang: str) -> str:
    layers = [layer for layer in chart.layers if np.any(layer.counts)] or chart.layers[-1:]
    if not layers:
        return ""
    edges, marks = numbers(chart.edges), citations.marks
    stacked = np.cumsum([layer.counts for layer in layers], axis=0, dtype=float)
    places = [edges[0], edges[-1], *(float(numbers(mark.x)) for mark in marks)]
    x = axes.time_axis(float(min(places)), float(max(places)), lang)
    y = axes.value_axis(0.0, float(max(1, stacked.max())), lang, whole=True)
    plot = Plot(x, lang, heading=chart.y_name)
    plot.scale(y)
    for span, citing in citations.spans().items():
        plot.span(span, citing)
    lefts, floor, tops = x(edges), np.ones(len(edges) - 1), {}
    for n, (layer, total) in enumerate(zip(layers, stacked, strict=True)):
        top = np.minimum(1 - y(total), floor - _THINNEST * (layer.counts > 0))
        bins = np.flatnonzero(layer.counts)
        outline = "".join(svg.box(lefts[k], lefts[k + 1], top[k], floor[k]) for k in bins)
        colours = _COLOURS[layer.tone]
        colour = colours[sum(other.tone == layer.tone for other in layers[:n]) % len(colours)]
        citing = [*citations.naming(layer.name)]
        citing += [number for mark in marks if mark.on == layer.name for number in marks[mark]]
        plot.shapes.append(svg.path(f"layer whole {colour}{lit_by(citing)}", outline))
        plot.legend[f"layer {colour} n{n}"] = layer.label or layer.name
        floor = tops[layer.name] = top
    plot.ink.append(labels.ink(lefts.repeat(2)[1:-1], floor.repeat(2), plot.height))
    for mark, citing in marks.items():
        place = float(numbers(mark.x))
        own_bin = min(max(int(np.searchsorted(edges, place, "right")) - 1, 0), len(floor) - 1)
        height, when = float(tops.get(mark.on, floor)[own_bin]), x.name(place)
        texts = (mark.label, when) if mark.label else (when,)
        plot.marks.append(Label(float(x(place)), height, "mark", citing, *texts))
    return plot.html(words("charts", lang)("counts"))
