"""Stories and mined rules as text, Markdown or JSON Lines."""

import dataclasses
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from narrative.files import one_line, printable
from narrative.mining import Rule

_INLINE_MARKUP = re.compile(r"[\\`*_\[\]<>&|~$#]")
_BLOCK_MARKUP = re.compile(r"^(\d*)([-+.)=])")
_BREAKS = re.compile(r"[\t\n\u2028\u2029]+")
_COLUMNS = ("type", "joint", "left", "right", "total", "frequency", "confidence", "p", "rule")


def stories_as(format: str, stories: Sequence[Any]) -> str:
    """Stories, incidents or overviews. `format` is "text", "markdown", "json" or "dot"."""
    if format == "json":
        return json_lines(story.to_dict() for story in stories)
    if format == "dot":
        return "".join(story.to_dot() for story in stories)
    if format == "markdown":
        return "\n\n".join(
            "\n\n".join([f"## {markdown(story.title)}", *map(markdown, story.paragraphs)])
            for story in stories
        )
    return "\n\n\n".join(story.text for story in stories)


def rules_as(format: str, rules: Mapping[str | None, Sequence[Rule]]) -> str:
    """Each subject's rules as one table. `format` is "text", "markdown" or "json"."""
    listed = [(subject, rule) for subject, own in rules.items() for rule in own]
    if format == "json":
        return json_lines(
            {"subject": s, "rule": str(r), **dataclasses.asdict(r), "frequency": r.frequency}
            for s, r in listed
        )
    rows = [list(_COLUMNS), *(_cells(rule) for _, rule in listed)]
    if any(rules):
        subjects = ["subject", *(one_line(subject or "") for subject, _ in listed)]
        rows = [[subject, *row] for subject, row in zip(subjects, rows, strict=True)]
    if format == "markdown":
        head, *body = (f"| {' | '.join(map(markdown, row))} |" for row in rows)
        return "\n".join([head, "| --- " * len(rows[0]) + "|", *body])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)][:-1]
    return "\n".join("  ".join([*map(str.rjust, row, widths), row[-1]]) for row in rows)


def json_lines(records: Iterable[Mapping[str, Any]]) -> str:
    # These two are valid in JSON, but many readers of lines would split on them.
    lines = (json.dumps(record, ensure_ascii=False, allow_nan=False) for record in records)
    return "\n".join(lines).replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")


def markdown(text: str) -> str:
    """One line of plain text that Markdown shows as it is."""
    escaped = _INLINE_MARKUP.sub(r"\\\g<0>", _BREAKS.sub(" ", printable(text)))
    is_decimal = re.match(r"\d+\.\d", escaped)
    return escaped if is_decimal else _BLOCK_MARKUP.sub(r"\1\\\2", escaped)


def _cells(rule: Rule) -> list[str]:
    counts = map(str, (rule.type, rule.joint, rule.left, rule.right, rule.total))
    shares = (f"{rule.frequency:.3g}", f"{rule.confidence:.3f}", f"{rule.p_value:.2g}")
    return [*counts, *shares, one_line(str(rule))]
