"""Whether a text names the moments that people name, on VisText's yearly charts.

A chart's first two and last two years do not count, and nor do decades. Two years agree if they are
at most one apart. Precision and recall are pooled over the charts.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

_YEAR = re.compile(r"(?<![\d,.])(1[5-9]\d\d|20\d\d)(?![,.]?\d|['’]?s\b)")


class Agreement(NamedTuple):
    precision: float
    recall: float
    f1: float
    years: float  # named in a chart, on average


def named_years(text: str, years: Sequence[int]) -> set[int]:
    """The inner years of a chart that `text` names.

    >>> named_years("In the 1990s it fell, to 2,001 in 1996 and 1 in 2001.", range(1985, 2002))
    {1996}
    """
    return {
        int(year) for year in _YEAR.findall(text) if min(years) + 1 < int(year) < max(years) - 1
    }


def agreement(charts: Iterable[tuple[set[int], set[int]]]) -> Agreement:
    """From the years that a system names in each chart, and those that people name."""
    right = named = found = wanted = count = 0
    for ours, theirs in charts:
        right, found = right + _matched(ours, theirs), found + _matched(theirs, ours)
        named, wanted, count = named + len(ours), wanted + len(theirs), count + 1
    precision, recall = right / max(named, 1), found / max(wanted, 1)
    f1 = 2 * precision * recall / (precision + recall) if right else 0.0
    return Agreement(precision, recall, f1, named / max(count, 1))


def _matched(years: set[int], others: set[int]) -> int:
    return sum(bool({year - 1, year, year + 1} & others) for year in years)
