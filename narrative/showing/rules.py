"""Mined rules as text, Markdown or JSON Lines."""

import dataclasses
from collections.abc import Mapping, Sequence

from narrative.files import one_line
from narrative.mining import Rule
from narrative.showing.markup import json_lines, markdown

_COLUMNS = ("type", "joint", "left", "right", "total", "frequency", "confidence", "p", "rule")


def rules_as(
    format: str, rules: Mapping[str | None, Sequence[Rule]], warnings: Sequence[str]
) -> str:
    """Each subject's rules as one table. `format` is "text", "markdown" or "json"."""
    listed = [(subject, rule) for subject, own in rules.items() for rule in own]
    if format == "json":
        return json_lines(
            {
                "subject": s,
                "rule": str(r),
                **dataclasses.asdict(r),
                "frequency": r.frequency,
                "warnings": list(warnings),
            }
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


def _cells(rule: Rule) -> list[str]:
    counts = map(str, (rule.type, rule.joint, rule.left, rule.right, rule.total))
    shares = (f"{rule.frequency:.3g}", f"{rule.confidence:.3f}", f"{rule.p_value:.2g}")
    return [*counts, *shares, one_line(str(rule))]
