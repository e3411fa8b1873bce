"""A server's log without its text, kept between a watch's runs so that each reads only its end.

It also stands in as the history of the lines that the files have since lost.
"""

import dataclasses
import hashlib
import io
import itertools
import json
import os
import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np

from narrative.data.log import Categories, EventLog, Messages
from narrative.data.times import HOUR
from narrative.files import PRIVATE, write_atomically
from narrative.reading.containers.sources import NamedBytes, read_bytes, source_name, unpacked
from narrative.reading.text_logs.joining import end_to_end, with_templates
from narrative.reading.text_logs.lines import wording_of_template

VERSION = 1
# These are judgements.
_READ_AGAIN = 8 * HOUR  # It holds a run of failed logins, which only their text can show.
_LEAST_READ_AGAIN = 1000  # lines of each file, which show its layout
_MOST_LOST = 200_000  # lines that are kept once the files no longer hold them
_STALE = 0.02  # the share of new lines from which all are saved again

_ARRAYS = ("levels", "stated", "doubts", "counts", "unread_after", "statuses", "took", "numbers")


@dataclasses.dataclass(frozen=True, eq=False)
class Kept:
    lines: EventLog  # its first `lost` lines are no longer in the files
    lost: int
    marks: dict[str, tuple[int, int]]  # for each path, the bytes and the lines that need no reading
    reading: str  # how the files were read

    @classmethod
    def of(
        cls, log: EventLog, paths: Sequence[str], reading: str, earlier: "Kept | None"
    ) -> "Kept":
        lost = earlier and earlier.history(log)
        since = log.start_instants[-1] - np.timedelta64(_READ_AGAIN, "us")
        marks = {}
        for path in filter(os.path.isfile, paths):
            if not len(own := _rows_of(log, path)):  # It holds metrics.
                continue
            first = min(log.start_instants[own].searchsorted(since), len(own) - _LEAST_READ_AGAIN)
            line = int(_messages(log).numbers[own[first:]].min()) - 1 if first > 0 else 0
            known = earlier.marks[path] if earlier and log.text_from is not None else (0, 0)
            with unpacked(path, known[0]) as file:
                skipped = sum(map(len, itertools.islice(file, max(line - known[1], 0))))
            marks[path] = known[0] + skipped, max(line, known[1])
        return cls(end_to_end([lost, log]) if lost else log, len(lost or ()), marks, reading)

    def history(self, log: EventLog) -> EventLog | None:
        """The lines from before the log's first."""
        stop = int(self.lines.starts.searchsorted(log.starts.min()))
        if not stop or (self.lines.start_offsets is None) != (log.start_offsets is None):
            return None
        lost = self.lines.take(slice(max(stop - _MOST_LOST, 0), stop))
        known = {_digest(name): wording_of_template(name) for name in log.label_names}
        return with_templates(_reworded(lost, lambda _, name: known.get(name, name)))

    def ends(self, paths: Sequence[str]) -> list[Any] | None:
        """The files, each from its mark if it has one. None if that would spare nothing."""
        if not {*self.marks} <= {*paths} or not any(line for _, line in self.marks.values()):
            return None
        ends: list[Any] = [one for one in paths if one not in self.marks]
        for path, (offset, _) in self.marks.items():
            with unpacked(path, offset) as file:
                ends.append(NamedBytes(read_bytes(file)).called(path))
        return ends

    def resumed(self, ends: EventLog) -> EventLog | None:
        """The whole log, if the lines that were read twice came out the same."""
        if ends.messages is None or not {*ends.warnings} <= {*self.lines.warnings}:
            return None
        if {*ends.messages.file_names} != {*map(source_name, self.marks)}:
            return None
        log = self.lines.take(slice(self.lost, None))
        then, now = _messages(log), ends.messages
        numbers, again = now.numbers.copy(), np.zeros(len(log), bool)
        for path, (_, line) in self.marks.items():
            old, new = _rows_of(log, path), _rows_of(ends, path)
            old = old[then.numbers[old] > line]
            numbers[new] += line
            again[old] = True
            new = new[numbers[new] <= then.numbers[old].max(initial=0)]
            if not (
                np.array_equal(log.starts[old], ends.starts[new])
                and np.array_equal(then.levels[old], now.levels[new])
            ):
                return None
        if again.all() or (log.start_offsets is None) != (ends.start_offsets is None):
            return None
        first = int(again.argmax())
        log = log.take(slice(first) if again[first:].all() else ~again)
        ends = dataclasses.replace(ends, messages=dataclasses.replace(now, numbers=numbers))
        text_from = int(log.start_instants.view(np.int64)[-1]) + 1
        whole = dataclasses.replace(
            end_to_end([log, ends]), text_from=text_from, warnings=log.warnings
        )
        return with_templates(whole.in_order())

    def is_stale(self, log: EventLog) -> bool:
        return log.text_from is None or len(log) > (1 + _STALE) * (len(self.lines) - self.lost)

    def save(self, path: Path) -> None:
        """What only one line says is not stored: its template is, or else a digest of that."""
        log = with_templates(self.lines)
        wordings = _messages(log).wordings
        labels = np.zeros(len(wordings.names), int)
        labels[wordings.codes] = log.labels
        common, typical = np.bincount(wordings.codes) > 1, np.bincount(log.labels) > 1

        def stored(code: int, wording: str) -> str:
            if code < len(common) and common[code]:
                return wording
            template = log.label_names[labels[code]]
            return wording_of_template(template) if typical[labels[code]] else _digest(template)

        lines = _messages(_reworded(log, stored))
        named = {
            "wordings": lines.wordings,
            "files": Categories(lines.files, lines.file_names),
            **log.attributes,
        }
        arrays: dict[str, Any] = {name: getattr(lines, name) for name in _ARRAYS} | {
            "starts": log.starts
        }
        arrays |= {} if log.start_offsets is None else {"offsets": log.start_offsets}
        for name, column in named.items():
            arrays[name] = column.codes.astype(np.min_scalar_type(-len(column.names) - 1))
        about = {
            **vars(self),
            "version": VERSION,
            "lines": {name: column.names for name, column in named.items()},
            "warnings": log.warnings,
        }
        # Most columns of most logs never change.
        arrays = {
            name: own[:1] if name != "starts" and _is_constant(own) else own
            for name, own in arrays.items()
        }
        np.savez(content := io.BytesIO(), about=np.array(json.dumps(about).encode()), **arrays)
        write_atomically(path, content.getvalue(), most=PRIVATE)

    @classmethod
    def load(cls, path: Path) -> Self | None:
        """None if there is none that can be used, as the files are then simply read whole."""
        try:
            with np.load(path) as file:
                about, starts = json.loads(file["about"].item()), file["starts"]
                if about["version"] != VERSION:
                    return None
                arrays = {name: file[name] for name in {*file} - {"about", "starts"}}
            arrays = {name: np.broadcast_to(own, len(starts)) for name, own in arrays.items()}
            named = {
                name: Categories(arrays.pop(name), tuple(names))
                for name, names in about["lines"].items()
            }
            offsets, files = arrays.pop("offsets", None), named.pop("files")
            zeros = np.broadcast_to(np.int32(0), len(starts))
            messages = Messages(
                **arrays,
                wordings=named.pop("wordings"),
                files=files.codes,
                file_names=files.names,
                holders=zeros,
                texts=(b"",),
                spans=np.broadcast_to(np.int32(0), (len(starts), 4)),
            )
            lines = EventLog(
                starts=starts,
                ends=np.broadcast_to(np.datetime64("NaT", "us"), len(starts)),
                start_offsets=offsets,
                end_offsets=offsets,
                labels=zeros,
                label_names=("",),
                subjects=zeros,
                attributes=named,
                messages=messages,
                warnings=tuple(about["warnings"]),
            )
            marks = {name: (int(at), int(line)) for name, (at, line) in about["marks"].items()}
            return cls(lines, int(about["lost"]), marks, about["reading"])
        except (OSError, EOFError, ValueError, KeyError, TypeError, zipfile.BadZipFile):
            return None


def _messages(log: EventLog) -> Messages:
    assert log.messages is not None
    return log.messages


def _rows_of(log: EventLog, path: str) -> np.ndarray:
    messages, name = _messages(log), source_name(path)
    return np.flatnonzero(np.array([one == name for one in messages.file_names])[messages.files])


def _reworded(log: EventLog, wording: Callable[[int, str], str]) -> EventLog:
    messages = _messages(log)
    names = Categories.of([wording(*one) or "-" for one in enumerate(messages.wordings.names)])
    wordings = names.take(messages.wordings.codes)
    return dataclasses.replace(log, messages=dataclasses.replace(messages, wordings=wordings))


def _digest(template: str) -> str:
    """In letters, so that it stays a template of its own."""
    digits = hashlib.sha256(template.encode(errors="replace")).digest()[:12]
    return "".join(chr(ord("g") + digit % 20) for digit in digits)


def _is_constant(column: np.ndarray) -> bool:
    return bool(
        (column.view(f"u{column.itemsize}") == column[:1].view(f"u{column.itemsize}")).all()
    )
