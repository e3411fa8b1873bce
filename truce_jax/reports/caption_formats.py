"""Descriptions as plain text, JSON Lines, Markdown or a page."""

import collections
from collections.abc import Sequence

from narrative.realization import get_language
from narrative.realization.grammar import one_line
from narrative.telling.formats import json_lines, markdown
from truce_jax.captioning.results import Caption, Description
from truce_jax.reports import caption_page


def descriptions_as(format: str, descriptions: Sequence[Description], *, title: str) -> str:
    if format == "json":
        return json_lines(description.to_json() for description in descriptions)
    headed = list(zip(_headings(descriptions), descriptions, strict=True))
    if format == "html":
        return caption_page.page(headed, title)
    blocks = []
    for heading, description in headed:
        lines = [_line(caption, description.lang) for caption in description.captions]
        if format == "markdown":
            listed = "\n".join(f"- {markdown(line)}" for line in lines)
            parts = [f"## {markdown(heading)}", markdown(description.summary), listed]
            blocks.append("\n\n".join(filter(None, parts)))
        else:
            blocks.append("\n".join([description.summary, *(f"  - {line}" for line in lines)]))
    return "\n\n".join(blocks)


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


def _line(caption: Caption, lang: str) -> str:
    return f"{caption.text} ({get_language(lang).number(caption.truth, 2)})"
