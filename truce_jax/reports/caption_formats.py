"""Descriptions and comparisons as plain text, JSON Lines, Markdown or a page."""

import collections
import dataclasses
from collections.abc import Sequence

from narrative.language.grammar import one_line
from narrative.showing import Exhibit
from narrative.showing.formats import json_lines, markdown
from truce_jax.captioning.comparison import Comparison
from truce_jax.captioning.results import Description
from truce_jax.reports.page import page


def comparison_as(format: str, comparison: Comparison, *, title: str) -> str:
    """In any format but a page, which also has each series."""
    if format == "json":
        return json_lines([comparison.to_json()])
    if format == "markdown":
        return f"## {markdown(one_line(title))}\n\n{markdown(comparison.summary)}"
    return comparison.summary


def descriptions_as(
    format: str,
    descriptions: Sequence[Description],
    *,
    title: str,
    comparison: Comparison | None = None,
) -> str:
    """A page opens with the `comparison`, if there is one."""
    if format == "json":
        return json_lines(description.to_json() for description in descriptions)
    headed = list(zip(_headings(descriptions), descriptions, strict=True))
    if format == "html":
        lang = descriptions[0].lang if descriptions else "en"
        opening = [comparison.exhibit()] if comparison else []
        return page([*opening, *(_exhibit(*pair) for pair in headed)], title=title, lang=lang)
    blocks = []
    for heading, description in headed:
        lines = [caption.line(description.lang) for caption in description.captions]
        if format == "markdown":
            listed = "\n".join(f"- {markdown(line)}" for line in lines)
            parts = [f"## {markdown(heading)}", markdown(description.summary), listed]
            blocks.append("\n\n".join(filter(None, parts)))
        else:
            blocks.append("\n".join([description.summary, *(f"  - {line}" for line in lines)]))
    return "\n\n".join(blocks)


def _exhibit(heading: str, description: Description) -> Exhibit:
    """A window's heading has its stretch of time, and its start places it in the page's index."""
    exhibit, times = description.exhibit(), description.series.times
    start = times[0].item() if heading != exhibit.title and times is not None else None
    return dataclasses.replace(exhibit, title=heading, start=start)


def _headings(descriptions: Sequence[Description]) -> list[str]:
    """Each series' name, with its stretch of time where the name alone would repeat."""
    uses = collections.Counter(description.name for description in descriptions)
    headings = []
    for description in descriptions:
        series, heading = description.series, one_line(description.name)
        if uses[description.name] > 1 and len(series):
            heading += f", {series.time_at(0)} – {series.time_at(len(series) - 1)}"
        headings.append(heading)
    return headings
