"""A routine: what a log teaches about its subjects, mined once and kept as JSON."""

import dataclasses
import functools
import hashlib
import json
import os
import re
from pathlib import Path
from typing import Any

import numpy as np

from narrative.data.log import Categories, EventLog
from narrative.data.times import SECOND
from narrative.domains.domain import Domain
from narrative.domains.loading import bundled_domains, load_domain
from narrative.errors import InputError
from narrative.files import PRIVATE, write_atomically
from narrative.history.timeline import Timeline
from narrative.mining import Counts, Rule, list_rules
from narrative.reading.masking import as_read, masked_text
from narrative.reading.text_logs.templates import VALUE

FORMAT = "narrative routine"
VERSION = 1
_DIGEST = re.compile(r"seen once [0-9a-f]{12}")
_WORDS_OF_A_NAME, _NAME_BYTES = 2, 32  # by eye: "Front door" is a name, and more may be a sentence
_EARLIEST, _LATEST = (np.datetime64(day, "us").astype(int) for day in ("0001-01-02", "9999-12-30"))


def is_paper(preset: str | None) -> bool:
    if preset not in (None, "paper"):
        raise InputError(f"There is no preset {preset!r}. Use 'paper', or none.")
    return preset == "paper"


@dataclasses.dataclass(frozen=True, eq=False)
class Routine:
    """What `mine` learns from a log, and what `narrate` judges a period against.

    It keeps each event's label, start and duration, so that any period can be held out exactly,
    whichever way the log is cut. A saved routine is therefore nearly as private as its log.
    """

    timeline: Timeline
    of_cases: bool = False
    of_lines: bool = False  # whether its labels are the templates of a server's lines

    @functools.cached_property
    def counts(self) -> Counts:
        return Counts(self.timeline)

    def rules(self, *, subject: str | None = None, preset: str | None = None) -> list[Rule]:
        """The rules of one subject, or of all pooled, the most significant first."""
        own = slice(0, len(self.timeline))
        if subject is not None:
            subject = as_read(subject, self.timeline.subjects)
            if subject not in self.timeline.subjects:
                raise InputError(f"The routine has no subject {subject!r}.")
            own = self.timeline.positions(self.timeline.subjects.index(subject))
        return list_rules(self.counts, own.start, own.stop, doubled_hours=is_paper(preset))

    def beside(self, log: EventLog) -> "Routine":
        """Digests get their words from `log`. A server's lines that it lacks are left out."""
        timeline = self.timeline
        if not any(map(_DIGEST.fullmatch, timeline.labels)):
            return self
        known = {_digest(name): name for name in log.label_names}
        names = [known.get(own, own) for own in timeline.labels]
        if log.messages is not None:
            names = ["" if _DIGEST.fullmatch(own) else own for own in names]
        return dataclasses.replace(self, timeline=_renamed(timeline, names))

    def save(self, path: str | os.PathLike[str], *, most: int = PRIVATE) -> None:
        """Writes the routine as JSON, in the format that docs/narratives.md describes.

        The file gets no permission beyond `most`, which by default leaves it to its owner alone.
        """
        timeline = self.timeline
        counts = np.bincount(timeline.label, minlength=len(timeline.labels))
        labels = [
            _digest(name) if count == 1 and (self.of_lines or _is_free_text(name)) else name
            for name, count in zip(timeline.labels, counts, strict=True)
        ]
        subjects = []
        for index, name in enumerate(timeline.subjects):
            own = timeline.positions(index)
            lengths = np.where(np.isnan(timeline.seconds[own]), None, timeline.length[own])  # type: ignore[call-overload]
            subjects.append(
                {
                    "name": name,
                    "labels": timeline.label[own].tolist(),
                    "starts": np.diff(timeline.start[own], prepend=0).tolist(),
                    "durations": lengths.tolist(),
                }
            )
        content = {
            "format": FORMAT,
            "version": VERSION,
            "cases": self.of_cases,
            "labels": labels,
            "subjects": subjects,
        }
        write_atomically(path, json.dumps(content, separators=(",", ":")) + "\n", most=most)

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, reveal: bool = False) -> "Routine":
        """Reads what `save` wrote, with any version, and masks it as a log is masked."""
        remedy = "Save it again from its log, with --save_routine."
        try:
            content = json.loads(Path(path).read_bytes())
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path}: the routine is not valid JSON ({error}). {remedy}") from None
        if not isinstance(content, dict) or content.get("format") != FORMAT:
            raise InputError(f"{path}: this is not a saved routine. {remedy}")
        version = content.get("version")
        if type(version) is int and version > VERSION:
            raise InputError(
                f"{path}: the routine has format version {version}, and this release reads up to "
                f"version {VERSION}. Upgrade truce-jax."
            )
        try:
            if version != VERSION:
                raise ValueError(f"its version is {version!r}")
            timeline = _timeline(content)
            if not reveal:
                subjects = tuple(map(masked_text, timeline.subjects))
                timeline = _renamed(timeline, list(map(masked_text, timeline.labels)))
                timeline = dataclasses.replace(timeline, subjects=subjects)
            of_lines = any(VALUE in name for name in timeline.labels)
            return cls(timeline, bool(content["cases"]), of_lines)
        except (KeyError, TypeError, ValueError, OverflowError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise InputError(f"{path}: the routine is damaged: {cause}. {remedy}") from None


def mine(log: EventLog) -> Routine:
    """The routine of a log. Counts are made when first needed, and then kept."""
    return Routine(Timeline.of(log), log.subjects_are_cases, log.messages is not None)


def is_saved_routine(path: str | os.PathLike[str]) -> bool:
    """Whether a file is a routine rather than a log, which may be JSON too."""
    if not Path(path).is_file():
        return False
    with open(path, "rb") as file:
        head = file.read(4096)
    return bool(re.search(rb'"format"\s*:\s*' + json.dumps(FORMAT).encode(), head))


def _is_free_text(label: str) -> bool:
    """Whether it may tell of someone. A domain needs the words of a label that it knows."""
    if (
        len(label.split()) <= _WORDS_OF_A_NAME
        and len(label.encode(errors="replace")) <= _NAME_BYTES
    ):
        return False
    return not any(domain.event_type(label) for domain in _bundled())


@functools.cache
def _bundled() -> list[Domain]:
    return [load_domain(name) for name in bundled_domains()]


def _digest(line: str) -> str:
    """Enough to know a line when it comes again, so that it is not called new."""
    if _DIGEST.fullmatch(line):
        return line
    return f"seen once {hashlib.sha256(line.encode(errors='replace')).hexdigest()[:12]}"


def _renamed(timeline: Timeline, names: list[str]) -> Timeline:
    """Labels that now share a name are merged, and events whose label has none are left out."""
    if tuple(names) == timeline.labels:
        return timeline
    renamed = Categories.of(names).take(timeline.label)
    kept = np.flatnonzero(renamed.codes >= 0)
    arrays = {
        name: getattr(timeline, name)[kept] for name in ("start", "instant", "seconds", "row")
    }
    return dataclasses.replace(
        timeline,
        label=renamed.codes[kept].astype(np.int64),
        labels=renamed.names,
        bounds=kept.searchsorted(timeline.bounds),
        **arrays,
    )


def _timeline(content: dict[str, Any]) -> Timeline:
    labels, subjects = tuple(content["labels"]), content["subjects"]
    names = tuple(subject["name"] for subject in subjects)
    if not all(isinstance(name, str) for name in (*labels, *names)):
        raise ValueError("a name is not text")
    sizes = [len(subject["labels"]) for subject in subjects]
    for size, subject in zip(sizes, subjects, strict=True):
        if not 0 < size == len(subject["starts"]) == len(subject["durations"]):
            raise ValueError(f"the lists of subject {subject['name']!r} differ in length")
    nothing = [np.zeros(0, np.int64)]
    label = np.concatenate(nothing + [np.array(s["labels"], np.int64) for s in subjects])
    start = np.concatenate(nothing + [np.array(s["starts"], np.int64).cumsum() for s in subjects])
    length = np.concatenate(nothing + [np.array(s["durations"], float) for s in subjects])
    if ((label < 0) | (label >= len(labels))).any():
        raise ValueError("an event's label is not in the list of labels")
    if ((start < _EARLIEST) | (start + np.nan_to_num(length) > _LATEST) | (length < 0)).any():
        raise ValueError("a time is out of range")
    timeline = Timeline(
        start=start,
        instant=start,
        seconds=length / SECOND,
        label=label,
        labels=labels,
        bounds=np.cumsum([0, *sizes]),
        subjects=names,
        row=np.arange(len(start)),
    )
    # Only a change of clocks or of zone moves the wall clock back, and by a day at most.
    if (np.diff(start)[timeline.depth[1:] > 0] < -24 * 3600 * SECOND).any():
        raise ValueError("its events are out of order")
    return timeline
