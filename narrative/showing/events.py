"""A log's events: one period with a row for each label, or many days with a row for each day."""

import dataclasses
import math

import numpy as np

from narrative.language import get_language
from narrative.showing import axes, svg
from narrative.showing.axes import numbers
from narrative.showing.charts import Days, Row, Rows
from narrative.showing.citations import Citations, lit_by
from narrative.showing.labels import Label
from narrative.showing.markup import words
from narrative.showing.plot import COLOURS, Plot

MOST_ROWS = 14  # unless more are cited
_ROW_HEIGHT = 30  # pixels
_SHADES = 4
_INK = np.linspace(0, 1, 100)
_DAY = 86400
_DAYS_HEIGHT = 480
_TALLEST_DAY = 18
_PALE_SHARE = 1 / 20  # of all the time
_LONGEST_EVENT = 31  # days; one that lasts longer is cut, or it would fill the picture


def draw_rows(chart: Rows, citations: Citations, lang: str) -> str:
    cited, marks = citations.names(), citations.marks
    spare = [row for row in chart.rows if row.name not in cited]
    left_out = set(spare[max(MOST_ROWS - len(chart.rows) + len(spare), 0) :])
    rows = [row for row in chart.rows if row not in left_out]
    if not rows:
        return ""
    places = [float(numbers(one)) for one in (chart.start, chart.end, *(m.x for m in marks))]
    x, size = axes.time_axis(min(places), max(places), lang, chart.resolution), 1 / len(rows)
    plot, say = Plot(x, lang, height=_ROW_HEIGHT * len(rows)), words("charts", lang)
    plot.names = [((n + 0.5) * size, row.label or row.name) for n, row in enumerate(rows)]
    middles = {row.name: (n + 0.5) * size for n, row in enumerate(rows)}

    _draw_usual(plot, rows)
    for span, citing in citations.spans(chart.spans).items():
        if span.on in middles:
            left, right = (float(x.within(end)) for end in (span.start, span.end))
            outline = svg.box(left, right, middles[span.on] - size / 2, middles[span.on] + size / 2)
            plot.shapes.append(svg.path(f"span {span.kind}{lit_by(citing)}", outline))
            if right > left:
                plot.explain(span.kind)
        else:
            plot.span(span, citing)
    strokes = []
    for (middle, _), row in zip(plot.names, rows, strict=True):
        if citing := citations.naming(row.name):
            outline = svg.box(0, 1, middle - size / 2, middle + size / 2)
            plot.shapes.append(svg.path(f"row{lit_by(citing)}", outline))
        starts, ends = _times(row)
        shown = (ends >= x.low) & (starts <= x.high)
        lefts, rights = x.within(starts[shown]), x.within(ends[shown])
        strokes.append(svg.bars(lefts, rights, np.full(len(lefts), middle)))
        covered = (lefts <= _INK[:, None] + _INK[1]) & (rights >= _INK[:, None])
        plot.ink.append(np.stack([_INK, np.full(len(_INK), middle)], axis=1)[covered.any(1)])
    plot.shapes.append(svg.path("event", "".join(strokes)))
    plot.rules = [n * size for n in range(1, len(rows))]
    for mark, citing in marks.items():
        place = float(numbers(mark.x))
        top, when = middles.get(mark.on, 1.0), x.name(place)
        when = when.rpartition(", ")[2] if x.high - x.low <= 2 * _DAY else when  # as the text does
        plot.marks.append(Label(float(x(place)), top, "mark", citing, mark.label or when))
    if left_out:
        plot.legend["none"] = say("more_rows").format(
            count=get_language(lang).number(len(left_out))
        )
    return plot.html(say("rows"))


def draw_days(chart: Days, citations: Citations, lang: str) -> str:
    rows = [row for row in chart.rows if len(row.starts)]
    if not rows:
        return ""
    pieces = [_by_day(*_times(row)) for row in rows]
    days = np.concatenate([day for day, _, _ in pieces])
    first, count = int(days.min()), int(days.max() - days.min()) + 1
    dates = axes.time_axis(first * _DAY, (first + count) * _DAY, lang, "day")
    x = dataclasses.replace(axes.time_axis(0.0, _DAY, lang), caption="", fine=())
    plot = Plot(x, lang, height=min(_TALLEST_DAY * count, _DAYS_HEIGHT), heading=dates.caption)
    shown = {float(dates(tick)): name for tick, name in dates.ticks.items() if tick < dates.high}
    plot.names, plot.rules = [(top + 0.5 / count, name) for top, name in shown.items()], [*shown]
    say, cited, crowd = words("charts", lang), citations.names(), []
    # What a sentence is about gets a colour before anything else does.
    coloured = sorted(rows, key=lambda row: row.name not in cited)[:COLOURS]
    colours = {row: f"c{n}" for n, row in enumerate(row for row in rows if row in coloured)}
    thickness, layers = f"stroke-width:{0.85 * svg.SIZE / count:.3g}", []
    for row, (day, left, right) in zip(rows, pieces, strict=True):
        outline = svg.bars(left, right, (day - first + 0.5) / count)
        length = float((right - left).sum()) / count
        # What fills much of the day is pale, so that brief events show on top of it.
        colour = colours.get(row, "rest") + " pale" * (row in colours and length > _PALE_SHARE)
        if row in colours:
            plot.legend[f"layer {colour}"] = row.label or row.name
        if row in colours or row.name in cited:
            classes = f"day whole {colour}{lit_by(citations.naming(row.name))}"
            layers.append((length, svg.path(classes, outline, thickness)))
        else:
            crowd.append(outline)
    plot.shapes.append(svg.path("day whole rest", "".join(crowd), thickness))
    plot.shapes += [shape for _, shape in sorted(layers, reverse=True)]
    if len(rows) > len(colours):
        plot.legend["layer rest"] = say("other_labels")
    for span, citing in citations.spans().items():
        if isinstance(span.start, int | float):
            plot.span(span, citing)
            continue
        top, bottom = float(dates.within(span.start)), float(dates.within(span.end))
        bottom, classes = max(bottom, top + 1 / count), f"{span.kind}{lit_by(citing)}"
        plot.shapes.append(svg.path(f"row {classes}", svg.box(0, 1, top, bottom)))
        plot.shapes.append(svg.path(f"side {classes}", svg.bracket(top, bottom)))
        plot.explain(span.kind)
    return plot.html(say("days"))


def _draw_usual(plot: Plot, rows: list[Row]) -> None:
    outlines = dict.fromkeys(range(1, _SHADES + 1), "")
    for n, row in enumerate(rows):
        for start, end, share in row.usual:
            left, right = float(plot.x.within(start)), float(plot.x.within(end))
            shade = min(math.ceil(_SHADES * share), _SHADES)
            if shade and left < right:
                outlines[shade] += svg.box(left, right, n / len(rows), (n + 1) / len(rows))
    plot.shapes += [svg.path(f"u{shade}", outline) for shade, outline in outlines.items()]
    if any(outlines.values()):
        plot.explain("u2")


def _times(row: Row) -> tuple[np.ndarray, np.ndarray]:
    starts = numbers(row.starts)
    return starts, starts if row.ends is None else np.fmax(numbers(row.ends), starts)


def _by_day(starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Events cut where days end: each piece's day, and its place in that day from 0 to 1."""
    first = starts // _DAY
    counts = np.clip(np.ceil(ends / _DAY) - first, 1, _LONGEST_EVENT).astype(int)
    event = np.repeat(np.arange(len(starts)), counts)
    day = first[event] + np.arange(len(event)) - (np.cumsum(counts) - counts)[event]
    left, right = (np.clip(times[event] / _DAY - day, 0, 1) for times in (starts, ends))
    return day, left, right
