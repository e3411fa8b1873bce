"""A routine: what a log teaches about its subjects, mined once and kept as JSON."""

import dataclasses
import functools
import json
import os
import re
from pathlib import Path
from typing import Any

import numpy as np

from narrative.data.log import EventLog
from narrative.data.times import SECOND
from narrative.errors import InputError
from narrative.files import write_atomically
from narrative.history.timeline import Timeline
from narrative.mining import Counts, Criteria, Rule, list_rules

FORMAT = "narrative routine"
VERSION = 1
_EARLIEST, _LATEST = (np.datetime64(day, "us").astype(int) for day in ("0001-01-02", "9999-12-30"))


def is_paper(preset: str | None) -> bool:
    if preset not in (None, "paper"):
        raise InputError(f"There is no preset {preset!r}. Use 'paper', or none.")
    return preset == "paper"


@dataclasses.dataclass(frozen=True, eq=False)
class Routine:
    """What `mine` learns from a log, and what `narrate` judges a period against.

    It keeps each event's label, start and duration, so that any period can be held out exactly,
    whichever way the log is cut. A saved routine is therefore as private as its log.
    """

    timeline: Timeline
    of_cases: bool = False

    @functools.cached_property
    def counts(self) -> Counts:
        return Counts(self.timeline)

    def rules(self, *, subject: str | None = None, preset: str | None = None) -> list[Rule]:
        """The rules of one subject, or of all pooled, the most significant first."""
        criteria = Criteria(doubled_hours=is_paper(preset))
        own = slice(0, len(self.timeline))
        if subject is not None:
            if subject not in self.timeline.subjects:
                raise InputError(f"The routine has no subject {subject!r}.")
            own = self.timeline.positions(self.timeline.subjects.index(subject))
        return list_rules(self.counts, own.start, own.stop, criteria)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the routine as JSON, in the format that docs/narratives.md describes."""
        timeline = self.timeline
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
            "labels": timeline.labels,
            "subjects": subjects,
        }
        write_atomically(path, json.dumps(content, separators=(",", ":")) + "\n")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Routine":
        """Reads what `save` wrote, with this version or an earlier one."""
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
            return cls(_timeline(content), bool(content["cases"]))
        except (KeyError, TypeError, ValueError, OverflowError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise InputError(f"{path}: the routine is damaged: {cause}. {remedy}") from None


def mine(log: EventLog) -> Routine:
    """The routine of a log. Counts are made when first needed, and then kept."""
    return Routine(Timeline.of(log), log.subjects_are_cases)


def is_saved_routine(path: str | os.PathLike[str]) -> bool:
    """Whether a file is a routine rather than a log, which may be JSON too."""
    if not Path(path).is_file():
        return False
    with open(path, "rb") as file:
        head = file.read(4096)
    return bool(re.search(rb'"format"\s*:\s*' + json.dumps(FORMAT).encode(), head))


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
