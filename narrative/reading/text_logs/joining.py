"""Logs of messages: making one, joining several, and giving them their templates."""

import dataclasses
from collections.abc import Mapping, Sequence

import numpy as np

from narrative.data.log import Categories, EventLog, Messages
from narrative.errors import InputError
from narrative.reading.text_logs.overlaps import copied_rows, without_copies
from narrative.reading.text_logs.templates import group
from narrative.reading.values.table import Times


def message_log(times: Times, messages: Messages, attributes: Mapping[str, Categories]) -> EventLog:
    """A log in the given order, labelled by its wordings until `joined` groups them."""
    return EventLog(
        starts=times.wall,
        ends=np.full(len(times), np.datetime64("NaT"), times.wall.dtype),
        start_offsets=times.offsets,
        end_offsets=times.offsets,
        labels=messages.wordings.codes,
        label_names=messages.wordings.names,
        subjects=np.zeros(len(times), np.int32),
        attributes=attributes,
        messages=messages,
    )


def latest_timed(timed: np.ndarray) -> np.ndarray:
    """The row whose time each row takes: trouble without one belongs with the line before."""
    return np.maximum.accumulate(np.where(timed, np.arange(len(timed)), timed.argmax()))


def with_unread(messages: Messages, numbers: np.ndarray) -> Messages:
    """Counts the lines with these numbers, which could not be read, with the entries before."""
    rows = np.maximum(messages.numbers.searchsorted(numbers) - 1, 0)
    counts = np.bincount(rows, minlength=len(messages.numbers)).astype(np.int32)
    return dataclasses.replace(messages, unread_after=counts)


def joined(logs: Sequence[EventLog]) -> EventLog:
    """One log in time order. The messages of servers' logs are grouped together, as templates."""
    log = logs[0] if len(logs) == 1 else _concatenated(logs)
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


def _concatenated(logs: Sequence[EventLog]) -> EventLog:
    _check_alike(logs)
    # Oldest first, so that lines of one second that straddle a rotation keep their order.
    logs = sorted(logs, key=lambda log: (log.start_instants[0], log.start_instants[-1]))
    logs = [_without_overlaps(log, logs[:index]) for index, log in enumerate(logs)]

    def column(name: str) -> np.ndarray | None:
        parts = [getattr(log, name) for log in logs]
        return None if parts[0] is None else np.concatenate(parts)

    labels = stacked([Categories(log.labels, log.label_names) for log in logs])
    subjects = stacked([Categories(log.subjects, log.subject_names) for log in logs])
    attributes = stacked_names([log.attributes for log in logs], list(map(len, logs)))
    parts = [log.messages for log in logs if log.messages]
    return dataclasses.replace(
        logs[-1],
        **{name: column(name) for name in ("starts", "ends", "start_offsets", "end_offsets")},  # type: ignore[arg-type]
        labels=labels.codes,
        label_names=labels.names,
        subjects=subjects.codes,
        subject_names=subjects.names,
        attributes=attributes,
        messages=stacked_messages(parts) if parts else None,
        warnings=tuple(
            f"{log.source}: {warning}" if log.source else warning
            for log in logs
            for warning in log.warnings
        ),
        source="",
    ).in_order()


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


def stacked(parts: Sequence[Categories]) -> Categories:
    """Several columns as one, one after another."""
    known: dict[str, int] = {}
    codes = [
        np.array([*(known.setdefault(name, len(known)) for name in part.names), -1], np.int32)[
            part.codes
        ]
        for part in parts
    ]
    return Categories(np.concatenate(codes), tuple(known))


def stacked_names(
    parts: Sequence[Mapping[str, Categories]], sizes: Sequence[int]
) -> dict[str, Categories]:
    """Each named column of several parts as one. It is empty in the parts that lack it."""
    empty = [Categories(np.full(size, -1), ()) for size in sizes]
    return {
        name: stacked([part.get(name, none) for part, none in zip(parts, empty, strict=True)])
        for name in dict.fromkeys(name for part in parts for name in part)
    }


def stacked_messages(parts: Sequence[Messages]) -> Messages:
    firsts = np.cumsum([0, *(len(part.texts) for part in parts)], dtype=np.int32)
    arrays = {name: [getattr(part, name) for part in parts] for name in Messages.ARRAYS}
    arrays["files"] = [part.files + firsts[i] for i, part in enumerate(parts)]
    return Messages(
        **{name: np.concatenate(own) for name, own in arrays.items()},
        wordings=stacked([part.wordings for part in parts]),
        file_names=tuple(name for part in parts for name in part.file_names),
        texts=tuple(text for part in parts for text in part.texts),
    )
