"""Statements as JSON: those that a text was found to make, and those that a program gives."""

import contextlib
import functools
import json
import math
import numbers
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from narrative.claims.claim import Claim, plain
from narrative.errors import InputError
from truce_jax.checking import exact
from truce_jax.checking.terms.figures import HEDGES, Figure, Truth
from truce_jax.checking.terms.lines import Line, Unchecked
from truce_jax.checking.terms.statements import FIGURES, SIZES, TIMES, Statement
from truce_jax.checking.terms.times import PARTS, When, iso_parts, moment, moved
from truce_jax.checking.words.lexicon import tag_set

_ISO = re.compile(r"\d{4}(-\d\d(-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[-+]\d\d:?\d\d)?)?)?)?")
_QUARTER = re.compile(r"(\d{4})-?Q([1-4])")
_ISO_LENGTHS = {"decade": 4, "year": 4, "half": 7, "month": 7, "day": 10, "minute": 16}
_BLANK = re.compile(r"\S")
_FENCE = re.compile(r"^```\w*\r?$", re.MULTILINE)
_ANSWERS = ("text", "verdict", "found", "reason")  # A check's own keys, if its claims come back.

_OF_FIGURES = ("hedges", "units")
_OF_WORDS = ("manner", "period")
_LOOSE = tag_set(
    "example local among counted than spike dip jump drop mean excepted reach yearly_change"
)
_FLAGS = {"denied": "not", "mostly": "mostly"}
_NEEDED = {
    **dict.fromkeys(("value", "spike", "dip"), "time value"),
    **dict.fromkeys(("rise", "fall", "trendless", "gap", "unchanged"), "start end"),
    **dict.fromkeys(("level", "constant", "total", "mean"), "start end value"),
    **dict.fromkeys(("highest", "lowest"), "time"),
    **dict.fromkeys(("jump", "drop"), "time from to"),
    "range": "start end",
    "zeros": "count",
    **dict.fromkeys(("above", "below", "overtake"), "time than"),
    **dict.fromkeys(("rose_most", "fell_most"), "start end"),
    "rank": "time rank",
}
_AMONG = {"above": "rise", "below": "fall", "overtake": "overtake", "rank": "highest"}
_AMONG |= {"rose_most": "largest_rise", "fell_most": "largest_fall"}
_AS_KINDS = {"spike": "highest", "dip": "lowest", "jump": "rise", "drop": "fall"}


def written(statement: Statement, lines: Sequence[Line], *, loose: bool) -> dict[str, Any]:
    """The fields that its words gave, with times as points have them."""
    line = lines[statement.series[0] if statement.series else 0]
    fields: dict[str, Any] = {"kind": statement.kind}
    fields["series"] = line.series.name if statement.series else None
    if statement.than is not None:
        fields["than"] = lines[statement.than].series.name
    # Its fields alone may say more than the words did, as they do of "a peak around 2010".
    loose |= bool(statement.qualifiers & _LOOSE or statement.guessed)
    for name, stated in vars(statement).items():
        if stated is None:
            continue
        if name in TIMES:
            fields[name], whole = _written_time(stated, line, last=name == "end")
            loose |= not whole
        elif name in FIGURES:
            _write_figure(stated, name.rstrip("_"), fields)
            loose |= bool(stated.power or stated.unit == "named")
        elif name in _OF_WORDS:
            fields[name] = stated
    fields |= {key: True for key, word in _FLAGS.items() if word in statement.qualifiers}
    loose = loose or bool(_nonsense(statement)) or not fields.keys() <= _fields_of(statement.kind)
    return fields | {"loose": True} if loose else fields


def _write_figure(figure: Figure, key: str, fields: dict[str, Any]) -> None:
    number = float(f"{figure.value:.15g}")
    is_whole = figure.digit >= 1 and number.is_integer() and abs(number) < 1e15
    fields[key] = int(number) if is_whole else number
    if figure.hedge:
        fields.setdefault("hedges", {})[key] = figure.hedge
    if figure.unit not in (None, "named") and key != "percent":
        fields.setdefault("units", {})[key] = figure.unit


def _written_time(when: When, line: Line, *, last: bool) -> tuple[str | int | float, bool]:
    """Its text, and whether that says all of it."""
    with contextlib.suppress(Unchecked):
        if line.last >= 0 and len(rows := line.rows(when)) == 1:
            return line.series.time_at(rows[0]), not when.vague
    if when.unit == "row":
        place = when.start if math.isfinite(when.start) else 0.0
        return int(place) if place == int(place) else place, False
    time = moment(when.stop - 1 if last else when.start)
    text = time.isoformat(timespec="seconds")[: _ISO_LENGTHS.get(when.unit, 19)]
    if when.unit == "quarter":
        text = f"{time.year:04}-Q{(time.month + 2) // 3}"
    is_one = when.stop == moved(when.start, when.unit, 1) and not when.vague
    return text, is_one and when.unit not in ("decade", "half", "week", "hour")


def claims_in(given: Any) -> list[dict[str, Any]]:
    """From a list, or from JSON or JSON Lines, which may be those of our own results."""
    if isinstance(given, str):
        try:
            given = list(_documents(given))
        except (ValueError, RecursionError) as error:
            raise InputError(f"The claims are not JSON: {error}.") from None
    found, waiting = list[dict[str, Any]](), [given]
    while waiting:
        one = waiting.pop()
        if hasattr(one, "to_json") and not hasattr(one, "columns"):
            one = one.to_json()
        if isinstance(one, list | tuple):
            waiting += reversed(one)
        elif isinstance(one, Mapping) and isinstance(one.get("kind"), str):
            found.append({key: plain(field) for key, field in one.items() if field is not None})
        elif isinstance(one, Mapping) and (keys := one.keys() & {"claims", "sentences"}):
            waiting.append(one[min(keys)])
        else:
            raise InputError(
                f'Claim {len(found) + 1} has no "kind". Write each as in '
                '{"kind": "value", "time": "2019", "value": 5}.'
            )
    return found


def _documents(text: str) -> Iterator[Any]:
    def finite(digits: str) -> float:
        if not math.isfinite(number := float(digits)):
            raise ValueError(f"{digits[:40]} is no finite number")
        return number

    text = _FENCE.sub("", text)  # Language models often put JSON in a block of Markdown.
    decoder, place = json.JSONDecoder(parse_constant=finite, parse_float=finite), 0
    while start := _BLANK.search(text, place):
        document, place = decoder.raw_decode(text, start.start())
        yield document


class Given(NamedTuple):
    """One of the claims that a program gave."""

    text: str
    stated: dict[str, Any]
    statement: Statement
    proven: Claim | None  # It holds exactly, as our own claims do.
    partial: bool  # The statement leaves some of it out, so it can refute it but not support it.


def read(fields: Mapping[str, Any], lines: Sequence[Line]) -> Given:
    """Raises `ValueError` with the cause, if it is malformed."""
    stated = {key: field for key, field in fields.items() if key not in _ANSWERS}
    try:
        text = json.dumps(stated, ensure_ascii=False, allow_nan=False)
    except (TypeError, ValueError, RecursionError):
        raise ValueError("its fields must be texts, dates and finite numbers") from None
    statement, proof, partial = Statement(kind=stated["kind"]), None, False
    if len(lines) == 1 and ("series" not in stated or lines[0].is_nameless):
        statement.series = (0,)
    elif (own := _number(statement, stated.get("series"), lines)) is not None:
        statement.series = (own,)
    if "than" in stated:
        statement.than = _number(statement, stated["than"], lines)
    line = lines[statement.series[0] if statement.series else 0]
    if stated.get("loose"):
        statement.reason = "loose"
    elif statement.kind in _NEEDED:
        partial = _fill(statement, stated, line)
    else:
        statement.reason = (statement.kind in exact.OF_A_SERIES and statement.reason) or "kind"
    if statement.series and statement.reason in (None, "kind"):
        proof = _proof(stated, line)
    return Given(str(fields.get("text") or text), stated, statement, proof, partial)


def _number(statement: Statement, name: Any, lines: Sequence[Line]) -> int | None:
    """That of the one series with this name. Otherwise the statement is given its reason."""
    names = [line.series.name for line in lines]
    if name is not None and (name := str(name)) not in names:
        name, names = name.casefold(), [one.casefold() for one in names]
    if names.count(name) == 1:
        return names.index(name)
    statement.reason = "which" if name is None or name in names else "series"
    return None


@functools.cache
def _fields_of(kind: str) -> set[str]:
    own = exact.fields_of(kind) if kind in _NEEDED else set()
    own |= {"than", "start", "end", *_NEEDED[kind].split()} if kind in _AMONG else set()
    return own | {"kind", "series", "denied", *_OF_FIGURES}


def _fill(statement: Statement, stated: Mapping[str, Any], line: Line) -> bool:
    """Gives a statement its times and figures, and says whether any field is left over."""
    kind, partial = statement.kind, False
    if unknown := sorted(map(str, stated.keys() - _fields_of(kind))):
        own = ", ".join(sorted(_fields_of(kind) - {"kind", "series", "denied", *_OF_FIGURES}))
        raise ValueError(f'"{unknown[0][:40]}" is no field of "{kind}", which has {own}')
    for key, field in stated.items():
        name = "from_" if key == "from" else key
        if name in TIMES:
            setattr(statement, name, _when(key, field, line))
        elif name in FIGURES:
            setattr(statement, name, _figure(key, stated))
        elif key in _OF_WORDS:
            setattr(statement, key, _typed(key, field, str))
        elif key in _FLAGS:
            statement.qualifiers |= {_FLAGS[key]} if _typed(key, field, bool) else set()
        elif key not in ("kind", "series", "than", "about", *_OF_FIGURES):
            partial |= field is not False
    statement.reason = statement.reason or _lack(stated)
    if nonsense := _nonsense(statement):
        raise ValueError(nonsense)
    return _reword(statement) or partial


def _lack(stated: Mapping[str, Any]) -> str | None:
    kind = stated["kind"]
    lacking = set(_NEEDED[kind].split()) - stated.keys()
    lacking -= {"time"} if kind in _AMONG and {"start", "end"} <= stated.keys() else set()
    if "than" in lacking:
        return "which"
    if lacking & {*TIMES}:
        return "when"
    unbounded = kind == "range" and not any(map(stated.get, ("swings", "waves")))
    return "figure" if lacking or (unbounded and not stated.keys() & {"low", "high"}) else None


def _nonsense(statement: Statement) -> str | None:
    times = [(name, when) for name in TIMES if (when := getattr(statement, name))]
    for place, (name, when) in enumerate(times):
        for later, other in times[place + 1 :]:
            if other.stop <= when.start:
                return f'its "{later}" comes before its "{name}"'
    for name in SIZES:
        if (size := getattr(statement, name)) and size.value < 0 and statement.kind == "rise":
            return f'the "{name}" of a rise is negative. Make it a "fall"'
    if statement.series == (statement.than,):
        return 'its "than" is its own series'
    if statement.factor and statement.factor.value < 1:
        return 'a "factor" is the larger value over the smaller, so halving is 2'
    return None


def _reword(statement: Statement) -> bool:
    """As the judge has the words for it. True if those say less than the claim."""
    kind, statement.kind = statement.kind, _AS_KINDS.get(statement.kind, statement.kind)
    if kind in _AMONG:
        statement.kind = _AMONG[kind]
        statement.qualifiers |= {"among", "only_among", "higher"}
    elif kind in ("spike", "dip"):  # Whatever else it is, it is a turn.
        statement.start = statement.end = None
        statement.qualifiers |= {"local", "a"}
    elif kind in ("jump", "drop"):
        statement.end, statement.time = statement.time, None
        statement.qualifiers.add(kind)
    elif kind == "range":
        statement.qualifiers.add("tight")
    for name in ("from_", "to", "value") if kind in ("jump", "drop", "level") else ():
        if figure := getattr(statement, name):  # These stand for many points.
            setattr(statement, name, figure.having(hedge=figure.hedge or "about"))
    return kind in _AS_KINDS


def _proof(stated: Mapping[str, Any], line: Line) -> Claim | None:
    kind = exact.OF_A_SERIES.get(stated["kind"])
    times = [key for key in kind.times if key in stated] if kind else []
    if line.last < 0:
        return exact.proven(stated, {}, line) if stated["kind"] == "value_count" else None
    try:
        rows = {key: line.rows(_when(key, stated[key], line)) for key in times}
    except Unchecked:
        return None
    if stated["kind"] in ("spike", "dip"):  # It may be given by its day, and a rounded value.
        (row,) = line.closest(figure := _figure("value", stated), rows["time"])
        if figure.fit(line.at(row)) == Truth.TRUE:
            stated, rows["time"] = {**stated, "value": line.at(row)}, range(row, row + 1)
    return exact.proven(stated, rows, line)


def _typed(key: str, field: Any, kind: type) -> Any:
    if not isinstance(field, kind):
        names = {str: "a text", bool: "true or false", list: "a list", dict: "an object"}
        raise ValueError(f'"{key}" holds {_quoted(field)}, and needs {names[kind]}')
    return field


def _figure(key: str, stated: Mapping[str, Any]) -> Figure:
    number = stated[key]
    is_plain = isinstance(number, int | float | str) and not isinstance(number, bool)
    figure = Figure.read(str(number)) if is_plain and not str(number)[:1].isalpha() else None
    if figure is None and isinstance(number, float):  # It is too small or too large to be read.
        figure = Figure.exactly(number)
    if figure is None:
        raise ValueError(f'"{key}" is {_quoted(number)}, which is no number')
    hedge, unit = (_typed(one, stated.get(one, {}), dict).get(key) for one in _OF_FIGURES)
    if hedge is not None and str(hedge) not in HEDGES:
        raise ValueError(f"{_quoted(hedge)} is no hedge. Use one of {', '.join(sorted(HEDGES))}")
    unit = "%" if key == "percent" else _typed("units", unit or figure.unit or "", str)
    return figure.having(hedge=hedge, unit=unit or None, is_exact=True)


def _when(key: str, time: Any, line: Line) -> When:
    text, when = str(time), None
    is_number = isinstance(time, numbers.Real) and not isinstance(time, bool)
    if not line.dated and is_number and abs(time) < 1e300:
        return When.numbered(float(time))
    if quarter := _QUARTER.fullmatch(text):
        when = When.of({"year": int(quarter[1]), "month": 3 * int(quarter[2]) - 2}, "quarter")
    elif _ISO.fullmatch(text):
        parts, unit = iso_parts(text)
        when = When.of(parts, unit)
        if when and unit in PARTS[1:] and line.is_at_the_start(when):  # as its points are written
            when = When.of(parts, line.series.resolution)
        elif when and text[10:] == "T00:00:00" and line.series.resolution == "day":
            when = When.of(parts, "day")
    elif is_number and abs(time) < 1e300:
        return When.numbered(float(time))  # a row, where the data has dates
    if when is None:
        forms = "2019, 2019-Q1, 2019-03 or 2019-03-20T14:00" if line.dated else "3, a row or a step"
        raise ValueError(f'"{key}" is {_quoted(time)}, which is no time. Write it as in {forms}')
    return when


def _quoted(field: Any) -> str:
    return json.dumps(field, ensure_ascii=False)[:40]
