"""Which cases are slow, by their attributes.

A report's search for drivers compares two windows. Here one has the cases as they were, and the
other has them as if each had taken the median time. Shuffled durations show the noise.
"""

import math
from collections.abc import Iterator

import numpy as np

from narrative.analysis.drivers import MOST_COLUMNS, search
from narrative.claims.overviews.cases import SlowSegment
from narrative.claims.overviews.scopes import AllCases
from narrative.data.log import Categories
from narrative.data.sums import Measure, Sums, members, numbered
from narrative.history.timeline import NONE

# These are judgements.
_MOST_SEARCHED, _MOST_VALUES = 6, 50  # columns, and values in each
_MOST_SEGMENTS = 10_000  # of any three columns, which bounds the search's memory
_MOST_MIXED = 0.1  # the share of cases with several values, in a column that describes cases
_FEWEST_CASES = 10  # in a segment, and outside it
_LEAST_SLOWER = 1.25  # a segment's median, over that of the other cases
_SHUFFLES = 5


def slow_segments(cases: AllCases) -> Iterator[SlowSegment]:
    """The best explanation first."""
    seconds = cases.seconds
    columns = dict(_attributes(cases))
    if not columns or seconds.max() == np.median(seconds):
        return
    columns = _likeliest(columns, seconds)
    quiet = [(2 * pair, 2 * pair + 1) for pair in range(1, _SHUFFLES + 1)]
    for rank, found in enumerate(search(_cells(columns, seconds), quiet, adds_up=True).found):
        if NONE in found.segment.values():
            continue
        segment = {name: columns[name].names[code] for name, code in found.segment.items()}
        inside = np.all([columns[name].codes == code for name, code in found.segment.items()], 0)
        if np.median(seconds[inside]) > np.median(seconds[~inside]):
            yield from _if_slow(cases, inside, segment)
        elif rank == 0 and len(segment) == 1:  # One value is quick, so the others are slow.
            (name,) = segment
            others = ~inside & (columns[name].codes != NONE)
            values = [columns[name].names[code] for code in np.unique(columns[name].codes[others])]
            if len(values) == 1:
                yield from _if_slow(cases, others, {name: values[0]})
                return  # The search would find that same segment next.
            yield from _if_slow(cases, others, segment, negated=True)


def _if_slow(
    cases: AllCases, inside: np.ndarray, segment: dict[str, str], *, negated: bool = False
) -> Iterator[SlowSegment]:
    seconds = cases.seconds
    own, rest = seconds[inside], seconds[~inside]
    if min(len(own), len(rest)) < _FEWEST_CASES:
        return
    beyond = np.maximum(seconds - np.median(seconds), 0)
    median, others = float(np.median(own)), float(np.median(rest))
    share, excess = float(inside.mean()), float(beyond[inside].sum() / beyond.sum())
    if median > _LEAST_SLOWER * others and excess > share:
        case = np.flatnonzero(inside)[np.abs(own - median).argmin()]
        typical = cases.diary.timeline.positions(case)
        yield SlowSegment(
            scope=cases,
            examples=[typical.start, typical.stop - 1],
            segment=segment,
            negated=negated,
            cases=len(own),
            share=share,
            median=median,
            others=others,
            excess=excess,
        )


def _attributes(cases: AllCases) -> Iterator[tuple[str, Categories]]:
    """The columns that describe cases, with each case's value where it has just one."""
    timeline, firsts = cases.diary.timeline, cases.diary.periods.first
    for name, column in cases.record.log.attributes.items():
        codes = column.codes[timeline.row]
        highest = np.maximum.reduceat(codes, firsts)
        lowest = np.minimum.reduceat(np.where(codes == NONE, len(column.names), codes), firsts)
        mixed = lowest < highest
        own = np.where(mixed, NONE, highest)
        values = np.count_nonzero(np.bincount(own + 1))
        if mixed.mean() <= _MOST_MIXED and 1 < values <= _MOST_VALUES:
            yield name, Categories(own, column.names)


def _likeliest(columns: dict[str, Categories], seconds: np.ndarray) -> dict[str, Categories]:
    """The few whose values differ most in their cases' ranks, since the search grows as a cube."""
    ranks = np.sort(seconds).searchsorted(seconds)
    contrasts, sizes = {}, {}
    for name, own in columns.items():
        groups, sizes[name] = numbered([own.codes + 1])
        sums = np.bincount(groups, ranks - ranks.mean())
        contrasts[name] = np.sum(sums**2 / np.bincount(groups)) / (sizes[name] - 1)
    chosen: list[str] = []
    for name in sorted(columns, key=contrasts.__getitem__, reverse=True):
        widest = sorted(sizes[one] for one in (*chosen, name))[-MOST_COLUMNS:]
        if len(chosen) < _MOST_SEARCHED and min(math.prod(widest), len(ranks)) <= _MOST_SEGMENTS:
            chosen.append(name)
    return {name: own for name, own in columns.items() if name in chosen}


def _cells(columns: dict[str, Categories], seconds: np.ndarray) -> Sums:
    """Pairs of windows: the true durations beside the median, and then each shuffle beside it."""
    cells, count = numbered(own.codes + 1 for own in columns.values())
    rng, size = np.random.default_rng(0), len(seconds)
    alike = np.full(size, np.median(seconds))
    pair = [Measure().fields(values, np.ones(size)) for values in (seconds, alike)]
    places = [cells, *(rng.permutation(cells) for _ in range(_SHUFFLES))]
    fields = {
        name: np.concatenate([np.bincount(at, one[name], count) for at in places for one in pair])
        for name in pair[0]
    }
    windows, cell = np.divmod(np.arange(2 * len(places) * count), count)
    some = members(cells, count)[cell]
    return Sums(
        {"window": windows, **fields}, {name: own.take(some) for name, own in columns.items()}
    )
