"""Each kind of fact about a table, as a sentence."""

import numpy as np

from narrative.language import Phrase
from truce_jax.captioning.comparison.courses import Courses
from truce_jax.captioning.comparison.leaders import Lead, Measures
from truce_jax.captioning.comparison.quoting import MOST_NAMED, Quoter
from truce_jax.captioning.comparison.results import Fact
from truce_jax.captioning.comparison.table import Table
from truce_jax.captioning.comparison.turns import Turn
from truce_jax.series.corners import simplify

_MOST = 0.6  # of the series
_VERBS = {1: "rose", -1: "fell", 0: "same"}
_NO_TREND = 2  # stands beside those ways
_LEAST_CORNER, _LEAST_RETURN = 0.25, 0.75  # of a series' range
_PERIODS = {"year": 12, "quarter": 3, "month": 1}  # in months


def crowd(table: Table, courses: Courses, measures: Measures, quote: Quoter) -> Fact:
    """What most series did. The few that clearly went the other way are named."""
    total, say = len(table), quote.say
    figures = {**quote.stamps(0, table.last), "of": total}
    parts: list[Phrase] = [quote.span(0, table.last), ","]
    if (count := int(courses.trendless.sum())) >= _MOST * total:
        key = "trendless" if count < total else "neither" if total == 2 else "none"
        parts.append(say(f"crowd.{key}", count=quote.count(count), total=quote.count(total)))
        return quote.fact("crowd", parts, trendless=count, **figures)
    for key, held in (("peak", table.held / 2), ("low", table.held / -2)):
        turned = held.max(1) - held[:, [0, -1]].max(1) > _LEAST_RETURN * np.ptp(held, axis=1)
        if (turned & courses.rises & courses.falls).sum() >= _MOST * total:
            parts.append(say(f"crowd.{key}", who=_share(int(turned.sum()), total, quote)))
            return quote.fact("crowd", parts, pattern=key, count=int(turned.sum()), **figures)

    figures |= {verb: int((courses.way == way).sum()) for way, verb in _VERBS.items()}
    # Among a few series, each is named, and noise that happens to end higher is no rise.
    aimless = courses.trendless & (courses.way != 0) & (total <= MOST_NAMED)
    verbs, went = _VERBS | {_NO_TREND: "trendless"}, np.where(aimless, _NO_TREND, courses.way)
    groups = {way: np.flatnonzero(went == way) for way in verbs}
    ways = sorted((way for way in groups if len(groups[way])), key=lambda way: -len(groups[way]))
    clauses = []
    for way in ways:
        members, leading = groups[way], way == ways[0]
        verb = say(f"{verbs[way]}.{'one' if len(members) == 1 else 'many'}")
        overall = say("crowd.overall") if leading and abs(way) == 1 else None
        agrees = (courses.rises if way > 0 else courses.falls)[members] | (way == 0)
        few = len(members) <= MOST_NAMED and agrees.all()
        if len(members) < total and (total <= MOST_NAMED or (few and not leading)):
            for number in members.tolist():
                quote.cite(number, 0, table.last)
            clauses.append([quote.several(members), verb, overall])
        elif leading:
            clauses.append([_share(len(members), total, quote), verb, overall])
            if (
                way
                and len(members) > MOST_NAMED
                and (median := _median(table, members, measures, quote))
            ):
                clauses[-1] += [",", median[0], ","]
                figures["median"] = median[1]
        else:
            clauses.append(
                [quote.count(len(members)) if members[1:].size else say("share.one"), verb]
            )
    rest = [say("crowd.while"), quote.language.listed(clauses[1:])] if clauses[1:] else None
    return quote.fact("crowd", parts, clauses[0], rest, **figures)


def turn(table: Table, found: Turn, quote: Quoter) -> Fact:
    """Its evidence is the points of the first few series that took part."""
    moved = found.pattern in ("fall", "rise")
    for number in found.series[:MOST_NAMED].tolist():
        values = table.values[number] * (-1 if found.pattern == "low" else 1)
        quote.cite(number, *((found.start, found.end) if moved else [int(np.nanargmax(values))]))
    quote.shade(found.start, found.end)
    named = moved and _is_one_period(table, found, quote)
    when = quote.on(found.end) if named else quote.span(found.start, found.end, "between")
    figures = {
        "count": len(found.series),
        "of": found.among,
        **quote.stamps(found.start, found.end),
    }
    who = _share(len(found.series), found.among, quote)
    sentence = quote.say(f"turn.{found.pattern}", who=who, when=when)
    return quote.fact("turn", sentence, pattern=found.pattern, **figures)


def odd_ones(table: Table, courses: Courses, odd: np.ndarray, quote: Quoter) -> Fact:
    told = [_course(table, courses, number, quote) for number in odd[:MOST_NAMED].tolist()]
    if len(odd) == 1:
        sentence = quote.say("odd.one", name=quote.one(odd[0]), course=told[0])
    else:
        each = [[quote.one(number), course, ";"] for number, course in zip(odd, told, strict=False)]
        each[-1].pop()
        key = "odd.several" if len(odd) <= MOST_NAMED else "odd.many"
        sentence = quote.say(key, count=quote.count(len(odd)), courses=each)
    return quote.fact("odd", sentence, count=len(odd))


def levels(table: Table, quote: Quoter) -> Fact | None:
    """The highest and the lowest at the end. A place that is shared is not told."""
    final, pair = table.held[:, -1], len(table) == 2
    ends = {"highest": final.argmax(), "lowest": final.argmin()}
    alone = {
        key: int(number) for key, number in ends.items() if (final == final[number]).sum() == 1
    }
    if not alone:
        return None
    values = [quote.values(number, table.last)[0] for number in alone.values()]
    clauses = [
        quote.say(f"level.{key}{'_of_two' * pair}", name=quote.one(number), value=value)
        for (key, number), value in zip(alone.items(), values, strict=True)
    ]
    ranks = {key: table.series[number].name for key, number in alone.items()}
    return quote.fact("level", clauses[0], *([quote.say("and"), c] for c in clauses[1:]), **ranks)


def leads(table: Table, found: list[Lead], quote: Quoter) -> Fact:
    clauses: list[Phrase] = []
    stretches = []
    for number, start, end in found:
        quote.cite(number, start, end)
        key = "lead.next" if clauses else "lead.first"
        if end == table.last:
            key, when = "lead.last", quote.time(start)
        else:
            when = quote.span(start, end)
        clauses.append(quote.say(key, name=quote.one(number), when=when))
        stretches.append(quote.stamps(start, end))
    return quote.fact(
        "lead", [[c, ","] for c in clauses[:-1]], quote.say("and"), clauses[-1], leads=stretches
    )


def changes(
    table: Table, courses: Courses, measures: Measures, odd: np.ndarray, quote: Quoter
) -> Fact | None:
    """The two ends of the ranking by change: in ratios if all allow it, and else in one unit."""
    if measures.scale != "ratio" and not measures.same_unit:
        return None
    size = _sizes(table, measures)
    top, bottom = int(size.argmax()), int(size.argmin())
    clauses = []
    for number, way in ((top, 1), (bottom, -1))[:: -1 if courses.way.sum() < 0 else 1]:
        own = int(courses.way[number])
        if not own or courses.trendless[number] or (size == size[number]).sum() > 1:
            continue
        rivals = int(((courses.way == own) & ~courses.trendless).sum())
        amount = quote.amount(table.held[number, 0], table.held[number, -1], measures.scale)
        if rivals == 1 and number in odd[:MOST_NAMED]:
            continue  # Its course has been told.
        rank = ("most" if own == way else "least") + "_of_two" * (len(table) == 2)
        start, end = quote.values(number, 0, table.last)
        clause = quote.say(
            f"change.{_VERBS[own]}",
            name=quote.one(number),
            rank=[quote.say(f"change.{rank}"), "," if amount else None] if rivals > 1 else None,
            amount=amount,
            start=start,
            end=end,
        )
        clauses.append(clause)
    if not clauses:
        return None
    by = "ratio" if measures.scale == "ratio" else "difference"
    return quote.fact("change", clauses[0], *([quote.say("and"), c] for c in clauses[1:]), by=by)


def span(table: Table, quote: Quoter) -> Fact | None:
    """Says why the span is not the whole of every series."""
    key = "_and_".join(["start"] * table.starts_differ + ["end"] * table.ends_differ)
    count = len(table.left_out)
    if not key and not count:
        return None
    left_out = None
    if count:
        who = quote.count(count)
        if count <= MOST_NAMED:
            who = quote.language.listed([quote.name(series.name) for series in table.left_out])
        form = "few" if count <= MOST_NAMED else "many"
        left_out = quote.say(f"span.left_out_{form}", who=who)
    shared = quote.say("span.most_share" if count else "span.all_share")
    sentence = quote.say(f"span.{key or 'gaps'}"), shared, left_out
    return quote.fact("span", sentence, left_out=count, **quote.stamps(0, table.last))


def _share(count: int, total: int, quote: Quoter) -> Phrase:
    key = "some" if count < total else "both" if total == 2 else "all"
    return quote.say(f"share.{key}", count=quote.count(count), total=quote.count(total))


def _sizes(table: Table, measures: Measures) -> np.ndarray:
    start, end = table.held[:, 0], table.held[:, -1]
    with np.errstate(over="ignore"):
        return end / start if measures.scale == "ratio" else end - start


def _median(
    table: Table, members: np.ndarray, measures: Measures, quote: Quoter
) -> tuple[Phrase, float] | None:
    size = float(np.median(_sizes(table, measures)[members]))
    amount = quote.amount(float(measures.scale == "ratio"), size, measures.scale)
    return (quote.say("crowd.median", amount=amount), size) if amount else None


def _is_one_period(table: Table, found: Turn, quote: Quoter) -> bool:
    if quote.resolution not in _PERIODS:
        return False
    start, end = table.times[[found.start, found.end]]
    return round((end - start) / np.timedelta64(731, "h")) == _PERIODS[quote.resolution]


def _course(table: Table, courses: Courses, number: int, quote: Quoter) -> Phrase:
    """Its ends, and its main corner if it has one."""
    held = table.held[number]
    if courses.trendless[number]:
        quote.cite(number, 0, table.last)
        return quote.say("trendless.one")
    places = np.arange(len(held))
    corners = simplify(held / 2, places, most=1, least=_LEAST_CORNER)
    corner = [int(table.sources[number, column]) for column in corners]
    turned = corner and not min(held[[0, -1]]) <= held[corner[0]] <= max(held[[0, -1]])
    if not corner or (turned and not (courses.rises[number] and courses.falls[number])):
        start, end = quote.values(number, 0, table.last)
        return quote.say(f"course.{_VERBS[int(courses.way[number])]}", start=start, end=end)
    start, middle, end = quote.values(number, 0, corner[0], table.last)
    key = "bent" if not turned else "peaked" if held[corner[0]] > held[0] else "dipped"
    return quote.say(f"course.{key}", start=start, middle=middle, when=quote.on(corner[0]), end=end)
