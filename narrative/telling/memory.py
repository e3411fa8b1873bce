"""Alerts with memory: the incidents that are new, worse or resolved since the last run."""

import contextlib
import dataclasses
import fcntl
import json
import os
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from narrative.claims.findings import gravity
from narrative.claims.watches import Cleared
from narrative.data.times import DAY
from narrative.errors import InputError
from narrative.files import PRIVATE, write_atomically
from narrative.showing.results import Incident, Results
from narrative.telling.sightings import Sighting
from narrative.telling.sources import WatchWriter

FORMAT, VERSION = "narrative alerts", 1
NEW, WORSE, RESOLVED = "new", "worse", "resolved"
# These are judgements.
_LATE = 2 * DAY  # An incident that ended longer before the last run is history, and no news.
_CLOCK_SLACK = 2.0  # seconds, as file systems round their times


@dataclasses.dataclass
class Memory:
    path: Path
    run: float | None = None  # when the last run began, on the computer's clock
    until: int | None = None  # the instant up to which any run has had data
    seen: list[Sighting] = dataclasses.field(default_factory=list)

    @classmethod
    @contextlib.contextmanager
    def opened(cls, path: str | os.PathLike[str]) -> Iterator["Memory"]:
        """Waits for any other run. It is saved only if the block ends well, so no news is lost."""
        path = Path(path).resolve()
        with open(
            f"{path}.lock", "a", opener=lambda name, flags: os.open(name, flags, 0o600)
        ) as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            memory, began = cls._load(path), time.time() - _CLOCK_SLACK
            yield memory
            seen = [one.to_json() for one in memory.seen]
            content = {"format": FORMAT, "version": VERSION, "run": began, "until": memory.until}
            write_atomically(path, json.dumps(content | {"seen": seen}) + "\n", most=PRIVATE)

    @classmethod
    def _load(cls, path: Path) -> "Memory":
        if not path.exists() or (path.is_file() and not path.stat().st_size):
            return cls(path)
        remedy = "Name another file with --state, or remove this one to start afresh."
        try:
            content = json.loads(path.read_bytes())
            if content["format"] != FORMAT:
                raise ValueError
            if content["version"] > VERSION:
                raise InputError(
                    f"{path}: the state has format version {content['version']}, and this release "
                    f"reads up to version {VERSION}. Upgrade truce-jax."
                )
            seen = list(map(Sighting.from_json, content["seen"]))
            until = None if content["until"] is None else int(content["until"])
            return cls(path, float(content["run"]), until, seen)
        except InputError:
            raise
        except (ValueError, TypeError, KeyError, RecursionError, OverflowError):
            raise InputError(
                f"{path} is not the state of alerts, or is damaged. {remedy}"
            ) from None

    def news(
        self, found: Results[Incident], until: int, since: int | None = None
    ) -> Results[Incident]:
        """The data reaches `until` an instant. A first run tells only what reaches `since`."""
        since = since if self.until is None else self.until - _LATE
        told, seen, met = [], [], set[Sighting]()
        for incident in (one for one in found if one.severity):
            now = Sighting.of(incident)
            earlier = [one for one in self.seen if one.may_be(now)]
            met.update(earlier)
            recent = since is None or now.last >= since or not now.over
            if status := _status(now, earlier) if recent else None:
                told.append(_marked(incident, status))
            seen.append(now.after(earlier, told=status in (NEW, WORSE)))
        for one in (one for one in self.seen if one not in met):
            if one.open:
                told.append(_marked(_cleared(one, seen, found.lang), RESOLVED))
            seen.append(dataclasses.replace(one, open=False, over=True))
        self.until = until if self.until is None else max(self.until, until)
        self.seen = [one for one in seen if one.last >= self.until - 2 * _LATE or not one.over]
        unjudged = (" ".join(one.paragraphs) for one in found if not one.severity)
        return Results(told, [*found.warnings, *unjudged], found.lang)


def _status(now: Sighting, earlier: Sequence[Sighting]) -> str | None:
    if not earlier:
        return NEW
    if now.gravity > max(one.gravity for one in earlier) or now.adds_to(earlier):
        return WORSE
    return RESOLVED if now.over and any(one.open for one in earlier) else None


def _cleared(one: Sighting, present: Sequence[Sighting], lang: str) -> Incident:
    writer = WatchWriter(lang)
    same = [other for other in present if one.may_be(other) and not other.over]
    claim = Cleared(start=one.start, end=one.end, overlapping=same)
    details = {"start": one.start, "end": one.end, "surprise": 0.0, "over": True}
    return Incident(
        kind="incident",
        title=one.title,
        body=[[writer.sentence(writer.clause(claim))]],
        lang=lang,
        start=one.start,
        end=one.end,
        own_keys=details.copy,
    )


def _marked(incident: Incident, status: str) -> Incident:
    title = (
        WatchWriter(incident.lang).say.text(f"status.{status}").replace("{title}", incident.title)
    )
    details: dict[str, Any] = {**incident.details, "status": status}
    return dataclasses.replace(incident, title=title, own_keys=details.copy)


def calls_for_action(incident: Incident, least: str) -> bool:
    return incident.details["status"] != RESOLVED and gravity(incident.severity) >= gravity(least)
