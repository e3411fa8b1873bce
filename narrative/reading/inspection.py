"""How a file was read: what `--inspect` prints."""

from typing import Any

import numpy as np

from narrative.data.log import EventLog, Level
from narrative.data.series import Series

MOST_TEMPLATES = 1000
_LONGEST_EXAMPLE = 500


def inspect_series(series: Series) -> dict[str, Any]:
    known = np.flatnonzero(~np.isnan(series.values))
    return {
        "name": series.name,
        "points": len(series),
        "missing": len(series) - len(known),
        "first": series.point(int(known[0])) if len(known) else None,
        "last": series.point(int(known[-1])) if len(known) else None,
        "time_column": series.time_column,
        "resolution": series.resolution,
        "unit": series.unit,
        "warnings": list(series.warnings),
    }


def inspect_log(log: EventLog) -> dict[str, Any]:
    return {
        "events": len(log),
        "labels": int(np.count_nonzero(np.bincount(log.labels))),
        "subjects": int(np.count_nonzero(np.bincount(log.subjects))),
        "first": log.start_iso(0) if len(log) else None,
        "last": log.start_iso(-1) if len(log) else None,
        "columns": dict(log.columns),
        "warnings": list(log.warnings),
    } | _inspect_messages(log)


def _inspect_messages(log: EventLog) -> dict[str, Any]:
    """The lines of each level, and the commonest templates, each with its first line."""
    messages = log.messages
    if messages is None:
        return {}
    labels, firsts, counts = np.unique(log.labels, return_index=True, return_counts=True)
    sources = log.attributes.get("source")
    return {
        "unread": messages.unread,
        "levels": {
            level.name.lower(): count
            for level in Level
            if (count := int(np.count_nonzero(messages.levels == level)))
        },
        "templates": [
            {
                "template": log.label_names[labels[index]],
                "count": int(counts[index]),
                "level": Level(messages.levels[row]).name.lower(),
                "source": sources and sources.name(row),
                "example": messages.line(row)[:_LONGEST_EXAMPLE],
                "file": messages.file_names[messages.files[row]],
                "line": int(messages.numbers[row]),
            }
            for index in np.argsort(-counts, kind="stable")[:MOST_TEMPLATES].tolist()
            for row in [int(firsts[index])]
        ],
    }
