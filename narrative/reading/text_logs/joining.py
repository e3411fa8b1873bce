"""Joins several logs as one, and gives messages their templates."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from narrative.data.log import Categories, EventLog, Messages
from narrative.errors import InputError
from narrative.reading.text_logs.overlaps import copied_rows, without_copies
from narrative.reading.text_logs.templates import group
from narrative.reading.values.options import Options


def joined(logs: Sequence[EventLog], options: Options) -> EventLog:
    """One log in time order. The messages of servers' logs are grouped together, as templates."""
    return with_templates(logs[0] if len(logs) == 1 else _concatenated(logs, options))


def with_templates(log: EventLog) -> EventLog:
    if log.messages is None:
        return log
    labels = templates_of(log.messages.wordings)
    return dataclasses.replace(log, labels=labels.codes, label_names=labels.names)


def templates_of(wordings: Categories) -> Categories:
    """Each row's template. Only those that occur are named."""
    counts = np.bincount(wordings.codes, minlength=len(wordings.names))
    used = np.flatnonzero(counts)
    templates = group([wordings.names[code] for code in used.tolist()], counts[used])
    codes = np.zeros(len(counts), np.int32)
    codes[used] = templates.codes
    return Categories(codes[wordings.codes], templates.names)


def _concatenated(logs: Sequence[EventLog], options: Options) -> EventLog:
    _check_alike(logs)
    # Oldest first, so that lines of one second that straddle a rotation keep their order.
    logs = sorted(logs, key=lambda log: (log.start_instants[0], log.start_instants[-1]))
    if options.overlap != "all":
        logs = [_without_overlaps(log, logs[:index]) for index, log in enumerate(logs)]
    warnings = tuple(
        f"{log.source}: {warning}" if log.source else warning
        for log in logs
        for warning in log.warnings
    )
    return dataclasses.replace(end_to_end(logs), warnings=warnings, source="").in_order()


def end_to_end(logs: Sequence[EventLog]) -> EventLog:
    """The events of each log in turn. Whatever is not a column is the last log's."""
    labels = stacked([Categories(log.labels, log.label_names) for log in logs])
    subjects = stacked([Categories(log.subjects, log.subject_names) for log in logs])
    columns = ("starts", "ends", "start_offsets", "end_offsets", "messages", "unread")
    return dataclasses.replace(
        logs[-1],
        **{name: stacked([getattr(log, name) for log in logs]) for name in columns},
        labels=labels.codes,
        label_names=labels.names,
        subjects=subjects.codes,
        subject_names=subjects.names,
        attributes=stacked(_filled_out([log.attributes for log in logs], list(map(len, logs)))),
    )


def _without_overlaps(log: EventLog, earlier: Sequence[EventLog]) -> EventLog:
    copies = {other.source: copied_rows(other, log) for other in earlier}
    originals = " and ".join(name for name, rows in copies.items() if len(rows))
    return without_copies(log, np.concatenate([np.zeros(0, int), *copies.values()]), originals)


def _check_alike(logs: Sequence[EventLog]) -> None:
    for log in logs[1:]:
        pair = f"{logs[0].source or 'the text logs'} and {log.source}"
        if (log.messages is None) != (logs[0].messages is None):
            raise InputError(f"{pair} are not both a server's log. Tell them one at a time.")
        if (log.start_offsets is None) != (logs[0].start_offsets is None):
            raise InputError(
                f"only one of {pair} gives its times a zone. Name the other's with --timezone."
            )


def stacked(parts: Sequence[Any], rows: np.ndarray | None = None) -> Any:
    """Several arrays, columns of text or `Messages` one after another, or some `rows` of that."""
    first = parts[0]
    if isinstance(first, np.ndarray):
        whole = np.concatenate([part.T for part in parts], axis=-1)
        return (whole if rows is None else whole.take(rows, axis=-1)).T
    if isinstance(first, Categories):
        known: dict[str, int] = {}
        columns = []
        for part in parts:
            codes = [known.setdefault(name, len(known)) for name in part.names]
            columns.append(np.array([*codes, -1], np.int32).take(part.codes))
        return Categories(stacked(columns, rows), tuple(known))
    if isinstance(first, Mapping):
        return {name: stacked([part[name] for part in parts], rows) for name in first}
    if isinstance(first, Messages):
        fields = {name: [vars(part)[name] for part in parts] for name in vars(first)}
        shifts = np.cumsum([0, *map(len, fields["texts"][:-1])]).tolist()
        fields["holders"] = list(map(np.add, fields["holders"], shifts))
        files = stacked(list(map(Categories, fields.pop("files"), fields.pop("file_names"))), rows)
        if "names" in fields:
            fields["names"] = _filled_out(fields["names"], [len(part.levels) for part in parts])
        others = {name: stacked(own, rows) for name, own in fields.items()}
        return type(first)(**others, files=files.codes, file_names=files.names)
    return None if first is None else sum(parts[1:], first)


def _filled_out(parts: Sequence[Any], sizes: Sequence[int]) -> list[dict[str, Categories]]:
    """Each part's named columns, with an empty one for each that only the others have."""
    names = [name for part in parts for name in part]
    empty = (dict.fromkeys(names, Categories(np.broadcast_to(-1, size), ())) for size in sizes)
    return [none | dict(part) for none, part in zip(empty, parts, strict=True)]
