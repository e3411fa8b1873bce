"""What `--inspect` adds for a server's log."""

from typing import Any

import numpy as np

from narrative.data.log import EventLog, Level

MOST_TEMPLATES = 1000
_LONGEST_EXAMPLE = 500


def inspect_messages(log: EventLog) -> dict[str, Any]:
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
