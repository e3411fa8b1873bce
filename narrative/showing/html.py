"""A result as HTML: its text beside its charts. Pages and notebooks both show this."""

import re
from collections.abc import Callable, Iterable, Sequence
from importlib import resources
from typing import TYPE_CHECKING

from narrative.language import get_language
from narrative.showing.charts import Chart, Counts, Curves, Days, Paths, Rows, Waterfall
from narrative.showing.citations import Citations
from narrative.showing.counts import draw_counts
from narrative.showing.curves import draw_curves
from narrative.showing.cycles import draw_cycles
from narrative.showing.events import draw_days, draw_rows
from narrative.showing.markup import text, words
from narrative.showing.paths import draw_paths
from narrative.showing.waterfall import draw_waterfall
from narrative.writing.sentences import Sentence

if TYPE_CHECKING:
    from narrative.showing.results import Result

MOST_IN_A_CELL = 10
_DRAW: dict[type, Callable[..., str]] = {
    Curves: draw_curves,
    Rows: draw_rows,
    Days: draw_days,
    Counts: draw_counts,
    Paths: draw_paths,
    Waterfall: draw_waterfall,
}
_CLASSES = re.compile(r'<\w+ class="([^"]*)"')
_LIT_BY = re.compile(r"\be(\d+)")


def cell(results: Sequence["Result"], warnings: Sequence[str], lang: str) -> str:
    """The first few results, for a notebook."""
    shown = results[:MOST_IN_A_CELL]
    articles = "".join(
        f"<article><h3>{text(one.title)}{badge(one)}</h3>{body(one)}</article>" for one in shown
    )
    if left_out := len(results) - len(shown):
        more = words("charts", lang)("more").format(count=get_language(lang).number(left_out))
        articles += f"<article>{more}</article>"
    style = f"<style>{stylesheet(shown)}</style>"
    return f'<div class="truce" lang="{lang}">{style}{doubts(warnings, lang)}{articles}</div>'


def doubts(warnings: Sequence[str], lang: str) -> str:
    label = words("charts", lang)("warning")
    listed = "".join(f"<p>{text(label.replace('{text}', one))}</p>" for one in warnings)
    return listed and f'<div class="warnings" role="note">{listed}</div>'


def body(result: "Result", *, drawn: bool = True) -> str:
    """The text and, if `drawn`, the charts."""
    return "".join(_panel(one, drawn) for one in result.panels())


def _panel(result: "Result", drawn: bool) -> str:
    """A sentence takes the focus if it lights something."""
    sentences = _sentences(result)
    with result.dates_shown.applied():
        charts = figures(result.charts(), sentences, result.lang) if drawn else ""
        charts += charts and draw_cycles(list(map(result.stated, sentences)), result.lang)
    lighting = set(_LIT_BY.findall(" ".join(_CLASSES.findall(charts))))
    numbered = iter(
        f'<span class="s s{number}" tabindex="0">{result.marked_up(sentence)}</span>'
        if str(number) in lighting
        else result.marked_up(sentence)
        for number, sentence in enumerate(sentences, 1)
    )
    told = "".join(f"<p>{' '.join(next(numbered) for _ in own)}</p>" for own in result.body)
    remarks = "".join(f"<li>{remark}</li>" for remark in numbered)
    told += remarks and f"<ul>{remarks}</ul>"
    if result.address:
        told = f'<h4 id="{result.address}">{text(result.title)}</h4>{told}'
    charts = charts and f'<div class="charts">{charts}</div>'
    return f'<div class="body"><div class="text">{told}</div>{charts}</div>'


def figures(charts: Sequence[Chart], sentences: Sequence[Sentence], lang: str) -> str:
    """Evidence on a named line or row is drawn only on the charts that have that name."""
    citations = Citations((mark, n) for n, one in enumerate(sentences, 1) for mark in one.marks)
    names = [_names(chart) for chart in charts]
    every = set().union(*names) - {""}
    return "".join(
        _DRAW[type(chart)](chart, citations.without(every - own), lang)
        for chart, own in zip(charts, names, strict=True)
    )


def badge(result: "Result") -> str:
    """The severity in words, to follow a title."""
    if result.severity is None:
        return ""
    name = words("charts", result.lang)(f"legend.{result.severity}")
    return f' <span class="badge {result.severity}">{name}</span>'


def stylesheet(results: Iterable["Result"] = ()) -> str:
    """Its rules reach only into elements of the class `truce`."""
    style = resources.files(__package__).joinpath("drawing.css").read_text("utf-8")
    most = max((len(_sentences(one)) for result in results for one in result.panels()), default=0)
    lighting = "".join(
        f".truce .text:has(.s{n}:focus)+* .e{n},"
        f".truce .text:not(:has(.s:focus)):has(.s{n}:hover)+* .e{n}{{--lit:1;--dim:0}}\n"
        for n in range(1, most + 1)
    )
    return re.sub(r"/\*.*?\*/\n?", "", style, flags=re.DOTALL) + lighting


def _sentences(result: "Result") -> list[Sentence]:
    return [*result.sentences, *result.listed]


def _names(chart: Chart) -> set[str]:
    if isinstance(chart, Curves):
        return {line.name for line in chart.lines}
    if isinstance(chart, Counts):
        return {layer.name for layer in chart.layers}
    return {row.name for row in chart.rows} if isinstance(chart, Rows | Days) else set()
