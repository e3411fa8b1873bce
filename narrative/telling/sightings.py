"""What is remembered of an incident, to know it again and to see whether it has got worse."""

import dataclasses
import datetime
import hashlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self, cast

from narrative.claims.claim import plain
from narrative.claims.findings import Severity, gravity
from narrative.data.times import MINUTE, SECOND, instant_of
from narrative.showing.results import Incident

# These are judgements.
_WORSE = 3  # times the rate of lines, or the distance from the usual, that was told
_PAUSE = 10 * MINUTE  # after which an incident that was over has come again
_SHORTEST = 10 * SECOND  # over which a rate is taken


class Sign(NamedTuple):
    """One of an incident's facts. Its `name` is a digest, so that no line is stored."""

    name: str
    start: int
    end: int
    alert: bool
    lines: float
    size: float  # lines a second, or a value's distance from the usual


@dataclasses.dataclass(frozen=True, eq=False)
class Sighting:
    title: str
    subjects: list[str]
    start: datetime.datetime
    end: datetime.datetime
    gravity: int
    over: bool
    signs: list[Sign]
    open: bool = False  # It was told as going on, so its end is yet to be told.

    @classmethod
    def of(cls, incident: Incident) -> Self:
        start, end = cast(Any, (incident.start, incident.end))
        subjects = [*filter(None, incident.subjects or [incident.subject])]
        # A server's incident may lead with another host as it grows.
        of_lines = "of_lines" in incident.details or any("level" in fact for fact in incident.facts)
        signs = [_sign(plain(dict(fact)), start, end) for fact in incident.facts]
        grave = gravity(incident.severity)
        return cls(
            incident.title, subjects + [""] * of_lines, start, end, grave, incident.over, signs
        )

    @property
    def last(self) -> int:
        return instant_of(self.end)

    def may_be(self, later: "Sighting") -> bool:
        """Whether they overlap. One that was going on may since have lost its first lines."""
        reach = self.last + _PAUSE * (not self.over)
        overlap = instant_of(later.start) <= reach and instant_of(self.start) <= later.last
        return overlap and not set(self.subjects or [""]).isdisjoint(later.subjects or [""])

    def adds_to(self, earlier: Sequence["Sighting"]) -> bool:
        """Whether it has another alert, has come again, or has grown several times as strong."""
        known = [sign for one in earlier for sign in one.signs]
        if (
            all(one.over for one in earlier)
            and self.last > max(one.last for one in earlier) + _PAUSE
        ):
            return True
        for sign in (one for one in self.signs if one.alert):
            # A template's name changes as more of its lines come, but their start does not.
            same = [one for one in known if one.name == sign.name]
            if not same and sign.name and all(one.start != sign.start for one in known):
                return True
            if same and _has_grown(sign, same):
                return True
        return False

    def after(self, earlier: Sequence["Sighting"], *, told: bool) -> Self:
        """A sign keeps the size that was last told, so that a slow growth adds up too."""
        known = {sign.name: sign for one in earlier for sign in one.signs}
        signs = {sign.name: sign for sign in self.signs}
        for name in signs.keys() & known.keys():
            now, then = signs[name], known[name]
            signs[name] = now._replace(size=max(_size(now, then), then.size) if told else then.size)
        return dataclasses.replace(
            self,
            gravity=max([self.gravity, *(one.gravity for one in earlier)]),
            signs=list((known | signs).values()),
            open=not self.over and (told or any(one.open for one in earlier)),
        )

    def to_json(self) -> dict[str, Any]:
        return dict(plain(vars(self)))

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Self:
        return cls(
            title=str(fields["title"]),
            subjects=list(map(str, fields["subjects"])),
            start=datetime.datetime.fromisoformat(fields["start"]),
            end=datetime.datetime.fromisoformat(fields["end"]),
            gravity=int(fields["gravity"]),
            over=bool(fields["over"]),
            signs=[
                Sign(str(name), int(start), int(end), bool(alert), float(lines), float(size))
                for name, start, end, alert, lines, size in fields["signs"]
            ],
            open=bool(fields["open"]),
        )


def _sign(fact: Mapping[str, Any], *whole: datetime.datetime) -> Sign:
    start, end = (
        instant_of(datetime.datetime.fromisoformat(fact[key]) if fact.get(key) else default)
        for key, default in zip(("start", "end"), whole, strict=True)
    )
    lines = float(fact.get("amount") or 0) * ("level" in fact and fact["kind"] != "missing")
    size = lines * SECOND / max(end - start, _SHORTEST)
    if isinstance(usual := fact.get("usual"), dict) and isinstance(fact.get("value"), float):
        size = abs(fact["value"] - (usual["low"] + usual["high"]) / 2)
    # Sums of several templates have no label. They restate the trouble that the others tell.
    named = filter(None, map(fact.get, ("series", "label", "name")))
    name = next(named, "" if lines and fact["kind"] in ("burst", "trend") else fact["kind"])
    digest = name and hashlib.sha256(str(name).encode(errors="replace")).hexdigest()[:12]
    return Sign(digest, start, end, fact.get("severity") == Severity.ALERT, lines, size)


def _size(now: Sign, then: Sign) -> float:
    """For lines, the rate of those that came since."""
    if now.lines and now.start <= then.end < now.end:
        return (now.lines - then.lines) * SECOND / max(now.end - then.end, _SHORTEST)
    return now.size


def _has_grown(now: Sign, same: Sequence[Sign]) -> bool:
    then = max(same, key=lambda one: one.end)
    told = max(one.size for one in same)
    return now.end > then.end and _size(now, then) >= _WORSE * told > 0
