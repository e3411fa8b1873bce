"""A metric's period on the page: its curve over the usual one, with the findings marked."""

import functools
import html
from collections.abc import Sequence

import numpy as np

from narrative.realization import Figures
from truce_jax.captioning.metrics import MetricStory
from truce_jax.captioning.metrics.robust import runs
from truce_jax.reports.story_panels import Panel, TimeAxis, badge, legend, words

_COLUMNS = 150  # A denser curve keeps the lowest and highest point of each.


def metric_panels(stories: Sequence[MetricStory], lang: str) -> list[Panel]:
    return [
        Panel(
            title=story.title,
            subject=story.subject,
            period=story.account.grid.calendar.period,
            start=story.account.start,
            date=story.date,
            surprise=story.surprise,
            unusual=story.unusual,
            text=_text(story),
            figure=functools.partial(_figure, story, lang),
        )
        for story in stories
    ]


def _text(story: MetricStory) -> str:
    told = [f"{badge(n)} {html.escape(one)}" for n, one in enumerate(story.sentences, 1)]
    notes = html.escape(" ".join(story.notes))
    return "".join(f"<p>{paragraph}</p>" for paragraph in (*told, notes) if paragraph)


def _figure(story: MetricStory, lang: str) -> str:
    account, grid = story.account, story.account.grid
    axis, usual = TimeAxis(account.start, account.end), account.usual_curves()
    values = grid.values[account.points]
    if not len(values):
        return ""
    shown = values if usual is None else np.append(values, usual)
    low, high = float(np.nanmin(shown)), float(np.nanmax(shown))

    def top(value: np.ndarray) -> np.ndarray:
        return 100 * (high - value) / (high - low) if high > low else 50 + 0 * value

    def left(times: np.ndarray) -> np.ndarray:
        return 100 * ((times - np.datetime64(axis.start)) / np.timedelta64(axis.length))

    shapes, marks = [], []
    for number, finding in enumerate(account.findings, 1):
        first, last = (axis(grid.edge(slot)) for slot in (finding.slots.start, finding.slots.stop))
        shapes.append(f'<path class="told" d="M{first:.1f} 0H{last:.1f}V100H{first:.1f}"/>')
        # Findings may overlap, so each mark has a height of its own.
        place = f"left:{(first + last) / 2:.1f}%;top:{-1.25 - 1.1 * ((number - 1) % 2):.2f}rem"
        marks.append(badge(number, place))
    if usual is not None:
        edges = left(np.array([grid.calendar.start_of(slot) for slot in account.slots]))
        # A slot's mean stands where its points are: at its start, if it has just one.
        within = max(1 - grid.step / grid.calendar.slot_length, 0) / 2
        shapes.append(_usual(edges + within * 100 / len(edges), top(usual)))
    breaks = np.diff(grid.slot[account.points], prepend=-np.inf) > 1
    line = _line(left(grid.times[account.points]), top(values), breaks)
    figure = Figures([low, high], lang, grid.series.unit)
    limits = dict.fromkeys(html.escape(figure(value).text) for value in (high, low))
    own = Figures([values.min(), values.max()], lang, grid.series.unit)
    label = words(lang)["curve"].format(
        title=html.escape(story.title),
        low=html.escape(own(values.min()).text),
        high=html.escape(own(values.max()).text),
    )
    keys = ["line", *["median", "band"] * (usual is not None), *["told"] * bool(marks)]
    return (
        f'<figure><div class="chart" role="img" aria-label="{label}"><div class="values">'
        f'{"".join(f"<span>{limit}</span>" for limit in limits)}</div><div class="plot">'
        '<svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">'
        f'{"".join(shapes)}<path class="line" d="{line}"/></svg>{"".join(marks)}</div>'
        f"{axis.ticks(lang)}</div>{legend(lang, *keys)}</figure>"
    )


def _usual(left: np.ndarray, tops: np.ndarray) -> str:
    band, median = [], []
    for first, stop in runs(~np.isnan(tops[1])):
        lower, middle, upper = (_places(left[first:stop], row[first:stop]) for row in tops)
        band.append(f"M{'L'.join([*lower, *upper[::-1]])}Z")
        median.append(f"M{'L'.join(middle)}h0")
    return f'<path class="band" d="{"".join(band)}"/><path class="median" d="{"".join(median)}"/>'


def _line(left: np.ndarray, top: np.ndarray, breaks: np.ndarray) -> str:
    """A stretch starts with a dot ("h0"), so that a point between two gaps shows."""
    opens = breaks | (np.diff((left * _COLUMNS / 100).astype(int), prepend=-1) > 0)
    starts, path = np.flatnonzero(opens).tolist(), []
    for start, stop in zip(starts, [*starts[1:], len(left)], strict=True):
        kept = start + np.unique([top[start:stop].argmin(), top[start:stop].argmax()])
        first, *rest = _places(left[kept], top[kept])
        path += [f"M{first}h0" if breaks[start] else f"L{first}", *(f"L{one}" for one in rest)]
    return "".join(path)


def _places(left: np.ndarray, top: np.ndarray) -> list[str]:
    return [f"{x:.1f} {y:.1f}" for x, y in zip(left.tolist(), top.tolist(), strict=True)]
