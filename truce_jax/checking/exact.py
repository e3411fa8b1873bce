"""A claim's JSON as one of our own claims again, which its own test then proves."""

import contextlib
import itertools
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from narrative.claims import comparisons, courses, cycles, series, standings, years
from narrative.claims.claim import Claim
from narrative.claims.series import SeriesClaim
from narrative.noticing.years import latest
from truce_jax.checking.terms.lines import Line
from truce_jax.checking.terms.statements import STANDINGS

OF_A_SERIES = {
    one.kind: one
    for module in (series, courses, cycles, standings, years, comparisons)
    for one in vars(module).values()
    if isinstance(one, type) and issubclass(one, SeriesClaim) and hasattr(one, "kind")
}
# The words that a field may hold. A claim's test would take any other for one of them.
_WORDS = {
    "standing": STANDINGS,
    "part": ("minute", "hour", "weekday", "weekend", "month", "quarter"),
}
_MOST_SHARING, _MOST_READINGS = 8, 64  # rows that are tried for one time, and for all together


def fields_of(kind: str) -> set[str]:
    """The keys of its JSON, beside `kind` and `series`."""
    own = OF_A_SERIES[kind]._stated if kind in OF_A_SERIES else ()
    return {name.rstrip("_") for name in own} - {"series"}


def proven(fields: Mapping[str, Any], rows: Mapping[str, range], line: Line) -> Claim | None:
    """The claim, if it holds exactly as given. `rows` are those that each of its times covers."""
    kind = fields["kind"]
    given = {key: field for key, field in fields.items() if key not in ("kind", "series")}
    if kind in ("year_on_year", "several"):
        named = {"kind": kind, "series": line.series.name} | given
        made = (one for one in _made_again(kind, line) if one.to_json() == named)
        return next((one for one in made if one.holds()), None)
    if any(key in given and given[key] not in words for key, words in _WORDS.items()):
        return None
    readings = itertools.product(*(_meant(name, rows[name], fields, line) for name in rows))
    for reading in itertools.islice(readings, _MOST_READINGS):
        own = given | dict(zip(rows, reading, strict=True))
        # The tests of claims expect only the fields that a detector would give.
        unfit = TypeError, ValueError, LookupError, ArithmeticError, AssertionError
        with contextlib.suppress(*unfit):
            claim = _pattern(own, line) if kind == "pattern" else _claim(kind, own, line)
            if claim and claim.holds():
                return claim
    return None


def _made_again(kind: str, line: Line) -> Iterable[Claim]:
    """These kinds rest on more than their JSON holds, so they are sought among a story's own."""
    if kind == "year_on_year":
        return latest(line.series)
    from truce_jax.captioning.ready import caption  # It loads JAX.

    stories = (caption(line.series, detail=detail) for detail in ("normal", "brief", "full"))
    return (claim for story in stories for one in story.sentences for claim in one.claims)


def _meant(name: str, rows: range, fields: Mapping[str, Any], line: Line) -> list[int]:
    """A year of monthly values bounds a stretch, but is not a point. Points may share a time."""
    if len(rows) == 1:
        return [rows[0]]
    shared = [row for row in rows[:_MOST_READINGS] if line.series.time_at(row) == fields[name]]
    if shared and line.places[rows[0]] == line.places[rows[-1]]:
        quoted = [fields.get(key) for key in ("value", "from", "to")]
        return sorted(shared, key=lambda row: line.at(row) not in quoted)[:_MOST_SHARING]
    bounded = issubclass(OF_A_SERIES[fields["kind"]], series.Stretch | series.Excursion)
    if bounded and fields["kind"] != "unchanged" and name in ("start", "end"):
        return [rows[-1 if name == "end" else 0]]
    return []


def _pattern(given: dict[str, Any], line: Line) -> Claim | None:
    from truce_jax.captioning.choosing import Shown  # It loads JAX.
    from truce_jax.claims import all_claims

    if given.keys() != {"pattern", "locate"}:
        return None
    known = (given["pattern"], given["locate"]) in all_claims()
    return line.claim(Shown, words="", truth=1.0, **given) if known else None


def _claim(kind: str, given: dict[str, Any], line: Line) -> Claim | None:
    if kind not in OF_A_SERIES or not given.keys() <= fields_of(kind):
        return None
    made, own = OF_A_SERIES[kind], {"from_" if k == "from" else k: v for k, v in given.items()}
    if own.get("start", 0) > own.get("end", line.last):
        return None
    # The tests pass over a value beside `since`, and over a single bound.
    if "since" in own and own.get("value", line.at(own["time"])) != line.at(own["time"]):
        return None
    if made is courses.Range and ("low" in own) != ("high" in own):
        return None
    if issubclass(made, courses.Step):
        before = np.flatnonzero(line.values[: own["time"]] == own["from_"])[-1]
        after = np.flatnonzero(line.values[own["time"] :] == own["to"])[0]
        own["sides"] = int(before), own["time"] + int(after)
    elif made is courses.Steepest:
        own["within"] = 0, line.last
    elif made is cycles.Turns:
        own = {"part": None, "low": None} | own
    return line.claim(made, **own)
