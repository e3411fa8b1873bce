"""Values over time: lines, the usual range, phases, and the figures that the text quotes."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from narrative.language import get_language
from narrative.showing import axes, labels, svg
from narrative.showing.axes import Axis, numbers
from narrative.showing.charts import Curves, Line
from narrative.showing.citations import Citations, lit_by
from narrative.showing.labels import Label
from narrative.showing.markup import words
from narrative.showing.plot import COLOURS, Plot
from narrative.writing.sentences import Level, Mark

MOST_IN_CROWD = 250
_CROWD_COLUMNS = 100
_LONGEST_UNIT = 3
_LONGEST_NAME = 16  # characters of a line's name under a mark


def draw_curves(chart: Curves, citations: Citations, lang: str) -> str:
    lines = [line for line in chart.lines if np.isfinite(line.y).any()]
    if not lines:
        return ""
    say, number = words("charts", lang), get_language(lang).number
    crowd = [line for line in lines if line.role == "crowd"]
    evenly = np.linspace(0, len(crowd) - 1, min(len(crowd), MOST_IN_CROWD)).astype(int).tolist()
    marked = {mark.on for mark in citations.marks}
    picks = sorted({*evenly, *(n for n, line in enumerate(crowd) if line.name in marked)})
    lines = [*(crowd[n] for n in picks), *(line for line in lines if line.role != "crowd")]
    if chart.indexed:
        lines, citations = _from_100(lines, citations)
    x, y = _x_axis(chart, lines, citations, lang), _y_axis(chart, lines, citations, lang)
    heading = [
        chart.y_name,
        say("indexed") if chart.indexed else chart.unit,
        say("log") if y.log else None,
    ]
    plot = Plot(x, lang, chart.height, ", ".join(filter(None, heading)))
    plot.scale(y)

    for span, citing in citations.spans(chart.spans).items():
        plot.span(span, citing)
    if band := chart.band:
        upper, lower = (1 - y.within(edge) for edge in (band.high, band.low))
        if outline := svg.area(x.within(band.x), upper, lower):
            plot.shapes.append(svg.path("band", outline))
            plot.explain("band")
    colours = _draw_lines(plot, y, lines, citations)
    if crowd:
        key = "others" if len(picks) == len(crowd) else "sample"
        plot.legend["crowd"] = say(key).format(count=number(len(crowd)), drawn=number(len(picks)))
    _draw_levels(plot, y, citations, colours)
    for mark, citing in _merged(citations).items():
        place = float(numbers(mark.x))
        top = 1 - float(y(_value_at(place, mark.on, lines) if mark.y is None else mark.y))
        value = _without_unit(mark.label, chart) or ("" if mark.y is None else y.name(mark.y))
        name = mark.on if len(mark.on) <= _LONGEST_NAME else mark.on[: _LONGEST_NAME - 1] + "…"
        when = x.name(place, resolution=mark.resolution) if mark.resolution else x.name(place)
        # Among several lines, the ends of the axis need no date.
        named = name if value and place in (x.low, x.high) else f"{name}, {when}"
        detail = named if name and colours else when
        texts = value or detail, value and detail
        plot.marks.append(
            Label(float(x(place)), top, f"mark{colours.get(mark.on, '')}", citing, *texts)
        )
    return plot.html(say("curves"))


def _draw_levels(plot: Plot, y: Axis, citations: Citations, colours: dict[str, str]) -> None:
    for level, citing in citations.each(Level).items():
        left, right = (float(plot.x.within(end)) for end in (level.start, level.end))
        top, key = 1 - float(y(level.y)), "expected" if level.usual else "mean"
        classes, outline = key + colours.get(level.on, ""), svg.box(left, right, top, top)
        plot.shapes += [
            svg.path(f"level{part} {classes}{lit_by(citing)}", outline) for part in (" halo", "")
        ]
        plot.ink.append(labels.ink(np.array([left, right]), np.full(2, top), plot.height))
        value = level.label or y.name(level.y)
        plot.marks.append(Label((left + right) / 2, top, f"figure {classes}", citing, value))
        plot.explain(key)


def _from_100(lines: Sequence[Line], citations: Citations) -> tuple[list[Line], Citations]:
    """Marks move with their lines, and keep the labels that the text gave them."""
    firsts = [float(line.y[np.isfinite(line.y)][0]) for line in lines]
    first_of = {line.name: first for line, first in zip(lines, firsts, strict=True)}
    moved = Citations(
        (dataclasses.replace(one, y=one.y / first_of[one.on] * 100), number)
        if isinstance(one, Mark | Level) and one.y is not None
        else (one, number)
        for one, number in citations.cited
    )
    pairs = zip(lines, firsts, strict=True)
    return [dataclasses.replace(line, y=line.y / first * 100) for line, first in pairs], moved


def _x_axis(chart: Curves, lines: Sequence[Line], citations: Citations, lang: str) -> Axis:
    places = [numbers(line.x)[np.isfinite(line.y)] for line in lines]
    places += [numbers(mark.x) for mark in citations.marks]
    places += [numbers(end) for end in chart.extent or ()]
    low, high = min(one.min() for one in places), max(one.max() for one in places)
    if chart.parts:
        return Axis(low=low, high=high, ticks=dict(chart.parts), name=lambda _: "")
    if np.asarray(lines[0].x).dtype.kind == "M":
        return axes.time_axis(float(low), float(high), lang, chart.resolution)
    name = chart.x_name or words("charts", lang)("time.row")
    return axes.step_axis(float(low), float(high), lang, name)


def _y_axis(chart: Curves, lines: Sequence[Line], citations: Citations, lang: str) -> Axis:
    edges = (chart.band.low, chart.band.high) if chart.band else ()
    quoted = [one.y for one, _ in citations.cited if isinstance(one, Mark | Level)]
    parts = [*(line.y for line in lines), *edges, quoted, chart.limits or ()]
    values = np.concatenate([np.asarray(part, float) for part in parts])
    values = values[np.isfinite(values)]
    return axes.value_axis(float(values.min()), float(values.max()), lang, log=chart.log)


def _draw_lines(plot: Plot, y: Axis, lines: Sequence[Line], citations: Citations) -> dict[str, str]:
    """Gives the class of each main line's colour, where the lines have to be told apart."""
    main = [line.name for line in lines if line.role == "main"]
    several = sum(line.role != "usual" for line in lines) > 1
    colours = {name: f" c{n % COLOURS}" for n, name in enumerate(main) if several}
    plot.legend |= {f"line{colours[name]} n{n}": name for n, name in enumerate(colours)}
    marks = citations.marks
    for line in sorted(lines, key=lambda line: line.role == "main"):
        left, top = plot.x(line.x), 1 - y(line.y)
        own = [mark for mark in marks if mark.on == line.name or not (mark.on and several)]
        columns = _CROWD_COLUMNS if line.role == "crowd" else svg.COLUMNS
        outline, bridges = svg.line(left, top, [plot.x(mark.x) for mark in own], columns)
        if line.role == "usual":
            plot.shapes.append(svg.path("usual", outline))
            plot.explain("usual")
            continue
        citing = [*citations.naming(line.name), *(n for mark in own for n in marks[mark])]
        classes = ("crowd" if line.role == "crowd" else "line") + colours.get(line.name, "")
        classes += " whole" + lit_by(citing) if several or citations.naming(line.name) else ""
        plot.shapes += [svg.path(f"{classes} bridge", bridges), svg.path(classes, outline)]
        if line.role == "main":
            plot.ink.append(labels.ink(left, top, plot.height))
    return colours


def _value_at(place: float, name: str, lines: Sequence[Line]) -> float:
    """Where a quoted time stands: on the line of that name, or else on the first main one."""
    line = min(lines, key=lambda line: (line.name != name, line.role != "main"))
    known = np.isfinite(line.y)
    return float(np.interp(place, numbers(line.x)[known], line.y[known]))


def _without_unit(label: str, chart: Curves) -> str:
    """A long unit stands once, above the axis."""
    if chart.unit is None or len(chart.unit) <= _LONGEST_UNIT or chart.indexed:
        return label
    return label.removesuffix(chart.unit).rstrip().removesuffix(" de")


def _merged(citations: Citations) -> dict[Mark, list[int]]:
    """One mark for each point, even if two sentences write its value differently, or not at all."""
    first: dict[tuple[float, float | None, str], Mark] = {}
    merged: dict[Mark, list[int]] = {}
    for mark, citing in sorted(citations.marks.items(), key=lambda one: one[0].y is None):
        place = float(numbers(mark.x))
        kept = first.setdefault((place, mark.y, mark.on), mark)
        first.setdefault((place, None, mark.on), kept)
        merged.setdefault(kept, []).extend(citing)
    return merged
