"""One self-contained page: each series plotted, its evidence marked, its summary as alt text.

The page has no script and fetches nothing. Only the line is SVG: labels and marks are HTML laid
over it, so that they keep their size on a phone.
"""

import html
from collections.abc import Sequence

import numpy as np

from narrative.realization import get_language
from truce_jax.captioning.chart import Chart
from truce_jax.captioning.quoting import Quoter
from truce_jax.captioning.results import Caption, Description, Point
from truce_jax.reports.document import document

_COLUMNS = 500  # A longer series keeps the lowest and highest point of each.
_VISIBLE_GAP = 0.01
_COLOURS = 3
_HEADERS = {"en": ("Caption", "Truth", "Evidence"), "fr": ("Légende", "Vérité", "Points à l'appui")}


def page(headed: Sequence[tuple[str, Description]], title: str) -> str:
    """A page with a section for each heading and description."""
    sections = "\n".join(_section(heading, description) for heading, description in headed)
    lang = headed[0][1].lang if headed else "en"
    return document(title=title, lang=lang, stylesheet="caption_page.css", body=sections)


def _section(heading: str, description: Description) -> str:
    chart = Chart(description.series, description.axis)
    parts = [f"<h2>{html.escape(heading)}</h2>", f"<p>{html.escape(description.summary)}</p>"]
    if len(chart) > 1:
        parts.append(_figure(chart, description))
    if description.captions:
        parts.append(_table(description))
    return "\n".join(["<section>", *parts, "</section>"])


def _figure(chart: Chart, description: Description) -> str:
    left, top = 100 * chart.profile.position(np.arange(len(chart))), 100 - chart.heights[0]
    marks: dict[int, list[int]] = {}
    for number, caption in enumerate(description.captions, 1):
        for point in caption.evidence:
            marks.setdefault(chart.index(point), []).append(number)
    spans = "".join(
        f'<span class="mark c{(numbers[0] - 1) % _COLOURS}" '
        f'style="left:{left[index]:.2f}%;top:{top[index]:.2f}%">'
        f"{','.join(map(str, numbers))}</span>"
        for index, numbers in marks.items()
    )
    low, high = chart.values.min(), chart.values.max()
    if chart.axis is not None:
        low, high = min(low, chart.axis[0]), max(high, chart.axis[1])
    ends = chart.point(0), chart.point(len(chart) - 1)
    # The axis' ends need not be points of the series; only their values are quoted.
    limits = [ends[0]._replace(value=float(value)) for value in sorted({high, low}, reverse=True)]
    quote = Quoter(description.series, limits, description.lang)
    values = "".join(f"<span>{html.escape(quote.value(limit).text)}</span>" for limit in limits)
    times = "".join(f"<span>{_time(description, end)}</span>" for end in ends)
    line, gaps = _paths(chart, left, top)
    return (
        f'<div class="chart" role="img" aria-label="{html.escape(description.summary)}">'
        f'<div class="values">{values}</div><div class="plot">'
        '<svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">'
        '<path class="thirds" d="M33.33 0V100M66.67 0V100"/>'
        f'<path class="gap" d="{gaps}"/><path class="line" d="{line}"/></svg>'
        f'{spans}</div><div class="times">{times}</div></div>'
    )


def _paths(chart: Chart, left: np.ndarray, top: np.ndarray) -> tuple[str, str]:
    """The line, and the dashes that bridge its gaps."""
    steps = np.diff(left)
    gap = steps > max(100 * _VISIBLE_GAP, 4 * np.median(steps))
    gap |= (steps > 100 * _VISIBLE_GAP) & (np.diff(chart.rows) > 1)
    before_gaps = np.flatnonzero(gap)
    kept = {0, len(left) - 1, *before_gaps.tolist(), *(before_gaps + 1).tolist()}
    bounds = np.searchsorted(left, np.linspace(0, 100, _COLUMNS, endpoint=False))
    starts = np.unique(bounds[bounds < len(left)])
    for start, stop in zip(starts, [*starts[1:], len(left)], strict=True):
        kept.update((start + top[start:stop].argmin(), start + top[start:stop].argmax()))

    def at(index: int) -> str:
        return f"{left[index]:.2f} {top[index]:.1f}"

    # A stretch starts with a dot ("h0"), so that a point between two gaps shows.
    line = (f"M{at(i)}h0" if i == 0 or gap[i - 1] else f"L{at(i)}" for i in sorted(kept))
    return "".join(line), "".join(f"M{at(i)}L{at(i + 1)}" for i in before_gaps.tolist())


def _table(description: Description) -> str:
    headers = "".join(f'<th scope="col">{name}</th>' for name in _HEADERS[description.lang])
    rows = "\n".join(
        _row(number, caption, description) for number, caption in enumerate(description.captions, 1)
    )
    return f"<table>\n<thead><tr>{headers}</tr></thead>\n<tbody>\n{rows}\n</tbody>\n</table>"


def _row(number: int, caption: Caption, description: Description) -> str:
    language = get_language(description.lang)
    quote = Quoter(description.series, caption.evidence, description.lang)
    points = "<br>".join(
        f"{html.escape(quote.value(point).text)} ({_time(description, point)})"
        for point in caption.evidence
    )
    key = f'<span class="key c{(number - 1) % _COLOURS}">{number}</span>'
    return (
        f'<tr><th scope="row">{key} {html.escape(caption.text)}</th>'
        f"<td>{language.number(caption.truth, 2)}</td><td>{points}</td></tr>"
    )


def _time(description: Description, point: Point) -> str:
    """In full, as a quoter that has said nothing yet gives it."""
    time = Quoter(description.series, [point], description.lang).time(point)
    return html.escape(get_language(description.lang).phrase(time))
