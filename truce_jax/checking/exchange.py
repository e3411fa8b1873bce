"""Statements as JSON: those that a text was found to make, and those that a program gives."""

import dataclasses
import datetime
import json
import numbers
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from narrative.claims import courses, cycles, series, standings, years
from narrative.claims.series import SeriesClaim
from narrative.errors import InputError
from truce_jax.checking.figures import HEDGES, Figure
from truce_jax.checking.judging import KINDS
from truce_jax.checking.lines import Line, Unchecked
from truce_jax.checking.statements import FIGURES, TIMES, Statement
from truce_jax.checking.times import PARTS, When, iso_parts, moment

_ISO = re.compile(r"\d{4}(-\d\d(-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[-+]\d\d:?\d\d)?)?)?)?")
_EXACT = {
    one.kind: one
    for module in (series, courses, cycles, standings, years)
    for one in vars(module).values()
    if isinstance(one, type) and issubclass(one, SeriesClaim) and hasattr(one, "kind")
}
_AS_MOVES = {"spike": "rise", "dip": "fall", "jump": "rise", "drop": "fall"}
_NOT_STATED = frozenset(
    ["kind", "series", "than", "text", "verdict", "found", "reason", "hedges", "denied", "manner", "period"]
)
_FLAGS = {"denied": "not", "mostly": "mostly"}


def written(statement: Statement, lines: Sequence[Line]) -> dict[str, Any]:
    """The fields that its words gave, with times as points have them."""
    line = lines[statement.series[0] if statement.series else 0]
    fields: dict[str, Any] = {"kind": statement.kind}
    fields["series"] = line.series.name if statement.series else None
    if statement.than is not None:
        fields["than"] = lines[statement.than].series.name
    hedges = {}
    for name, stated in vars(statement).items():
        if stated is None:
            continue
        if name in TIMES:
            fields[name] = _time(stated, line, last=name == "end")
        elif name in FIGURES:
            fields[name.rstrip("_")] = float(f"{stated.value:.15g}")
            hedges |= {name.rstrip("_"): stated.hedge} if stated.hedge else {}
        elif name in ("manner", "period"):
            fields[name] = stated
    fields |= {key: True for key, qualifier in _FLAGS.items() if qualifier in statement.qualifiers}
    return fields | ({"hedges": hedges} if hedges else {})


def _time(when: When, line: Line, *, last: bool) -> str | int | float:
    if when.unit == "row":
        return int(when.start) if when.start == int(when.start) else when.start
    try:
        rows = line.rows(when) if line.last >= 0 else range(0)
    except Unchecked:
        rows = range(0)
    if len(rows) == 1:
        return line.series.time_at(rows[0])
    text = moment(when.stop - 1 if last else when.start).isoformat(timespec="seconds")
    return text[
        : {"year": 4, "decade": 4, "half": 7, "quarter": 7, "month": 7, "day": 10}.get(
            when.unit, 19
        )
    ]


def claims_in(given: Any) -> list[dict[str, Any]]:
    """From a list, or from JSON or JSON Lines, which may be those of our own results."""
    if isinstance(given, str):
        try:
            given = list(_documents(given))
        except (ValueError, RecursionError) as error:
            raise InputError(f"The claims are not JSON: {error}.") from None
    found, waiting = [], [given]
    while waiting:
        one = waiting.pop()
        one = one.to_json() if hasattr(one, "to_json") else one
        if isinstance(one, list | tuple):
            waiting += reversed(one)
        elif (
            isinstance(one, Mapping) and "kind" not in one and one.keys() & {"claims", "sentences"}
        ):
            waiting.append(one["claims" if "claims" in one else "sentences"])
        elif isinstance(one, Mapping) and isinstance(one.get("kind"), str):
            found.append({key: field for key, field in one.items() if field is not None})
        else:
            raise InputError(
                f'Claim {len(found) + 1} has no "kind". Write each as in '
                '{"kind": "value", "time": "2019", "value": 5}.'
            )
    return found


def _documents(text: str) -> Iterator[Any]:
    def refuse(name: str) -> None:
        raise ValueError(f"{name} is no number")

    decoder, place, blank = json.JSONDecoder(parse_constant=refuse), 0, re.compile(r"\s*")
    while (place := blank.match(text, place).end()) < len(text):  # type: ignore[union-attr]
        document, place = decoder.raw_decode(text, place)
        yield document


def exact_claim(fields: Mapping[str, Any], line: Line) -> SeriesClaim | None:
    """The claim as one of our own texts would make it, if its fields are enough for that."""
    if (kind := _EXACT.get(fields["kind"])) is None or fields.keys() & {"denied", "than", "hedges"}:
        return None
    own = {}
    try:
        for name in fields.keys() - {"kind", "series", "text", "verdict", "found", "reason"}:
            own["from_" if name == "from" else name] = fields[name]
            if name in kind.times:
                (own[name],) = line.rows(_when(fields[name], line))
        claim = line.claim(kind, **({"low": None} if kind is cycles.Turns else {}) | own)
        claim.holds()
    except (TypeError, ValueError, LookupError, ArithmeticError, AssertionError, Unchecked):
        return None  # The looser reading says what is wrong with it.
    return claim


def statement_of(fields: Mapping[str, Any], lines: Sequence[Line]) -> Statement:
    """Raises `ValueError` with the cause, if a field is malformed."""
    kind = fields["kind"]
    statement = Statement(kind=_AS_MOVES.get(kind, kind), qualifiers={kind} & _AS_MOVES.keys())
    statement.qualifiers |= {word for key, word in _FLAGS.items() if fields.get(key) is True}
    names = [line.series.name.casefold() for line in lines]
    numbers = [
        names.index(name) if (name := str(fields[key]).casefold()) in names else None
        for key in ("series", "than")
        if key in fields
    ]
    if "series" not in fields:
        numbers.insert(0, 0)
        statement.reason = "which" if len(lines) > 1 else None
    if None in numbers and not (len(lines) == 1 and lines[0].is_nameless and "than" not in fields):
        return statement.having(reason="series")
    statement.series, statement.than = (numbers[0] or 0,), numbers[1] if numbers[1:] else None
    if statement.kind not in KINDS:
        return statement.having(reason="wording")
    statement.manner, statement.period = (
        fields.get(key) and str(fields[key]) for key in ("manner", "period")
    )
    hedges, spare = (
        fields.get("hedges", {}),
        {one.name for one in dataclasses.fields(_EXACT[kind])} if kind in _EXACT else set(),
    )  # type: ignore[arg-type]
    if not isinstance(hedges, Mapping) or not all(str(one) in HEDGES for one in hedges.values()):
        raise ValueError(f'"hedges" gives a field one of {", ".join(sorted(HEDGES))}')
    for key in fields.keys() - _NOT_STATED - _FLAGS.keys():
        name = "from_" if key == "from" else key
        if name in TIMES:
            setattr(statement, name, _when(fields[key], lines[statement.series[0]]))
        elif name in FIGURES:
            figure = _figure(key, fields[key]).having(hedge=hedges.get(key))
            setattr(statement, name, figure.having(unit="%") if name == "percent" else figure)
        elif name in spare:
            statement.reason = statement.reason or (
                "wording" if name not in ("about", "previous") else None
            )
        else:
            raise ValueError(f'"{key}" is no field of a {kind}')
    if kind in ("spike", "dip"):
        statement.to, statement.value = statement.value, None
    elif kind in ("jump", "drop"):
        statement.end, statement.time = statement.time, None
        for name in ("from_", "to"):
            setattr(
                statement, name, (own := getattr(statement, name)) and own.having(hedge="about")
            )
    elif kind == "level" and statement.value:
        statement.value = statement.value.having(hedge="about")
        statement.qualifiers.add("swings")
    return statement


def _figure(key: str, number: Any) -> Figure:
    is_number = isinstance(number, numbers.Real) and not isinstance(number, bool)
    figure = Figure.read(str(number)) if is_number or isinstance(number, str) else None
    if figure is None:
        raise ValueError(f'"{key}" is {str(number)[:40]!r}, which is no number')
    return figure


def _when(time: Any, line: Line) -> When:
    text = time.isoformat() if isinstance(time, datetime.date) else str(time)
    when = None
    if not line.dated and isinstance(time, numbers.Real) and abs(float(str(time)[:30])) < 1e300:
        when = When.numbered(float(time))
    elif _ISO.fullmatch(text):
        parts, unit = iso_parts(text)
        when = When.of(parts, unit)
        if when and unit in PARTS[2:] and line.is_at_the_start(when):
            when = when.having(unit=line.series.resolution)  # as the points of years are written
    if when is None:
        raise ValueError(
            f"{text[:40]!r} is no time. Write it as in 2019, 2019-03 or 2019-03-20T14:00"
        )
    return when
