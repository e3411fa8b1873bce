"""Years that do not start in January: how they are spelled, and where their months fall."""

import re

import numpy as np

from narrative.data.log import TIME_DTYPE
from narrative.reading.values.table import Table, Times
from narrative.reading.values.time_shapes import MONTHS, plain_word

# How a column names its fiscal years: by both calendar years, as in 2019/20, or by one.
SPAN, LABEL = "span", "label"

_WORD = r"(?:[fas]y|f?ye|f\.y\.|(?:fiscal|financial)(?: year)?|exercice)"
_YEAR = re.compile(
    rf"(?P<before>.*?)(?P<word>{_WORD}[ '’_-]*)?(?<![\dq])(?P<year>(?:1[6-9]|2[01])\d\d|\d\d)"
    rf"(?: ?(?:[-/–—_]|to) ?(?P<next>\d{{4}}|\d\d))?(?!\d)(?P<suffix> ?{_WORD})?(?P<after>.*?)"
    r"(?: ?(?:[*#†]+|(?<=[\d ])[abefp]|[(\[]\w{1,4}[)\]]))?"
)
_ROWS_JUDGED = 5000


def fiscal_year(text: str, *, short_spans: bool = False) -> tuple[str, str] | None:
    """A plain spelling, and SPAN or LABEL. A bare 19/20 counts only if `short_spans`.

    >>> fiscal_year("2019/20"), fiscal_year("Q1 FY23"), fiscal_year("2019/05")
    (('2019', 'span'), ('2023 q1', 'label'), None)
    """
    match = _YEAR.fullmatch(plain_word(text)) if len(text) < 40 else None
    if not match:
        return None
    year, marked = int(match["year"]), bool(match["word"] or match["suffix"])
    if match["next"]:
        if (year + 1 - int(match["next"])) % 10 ** min(len(match["next"]), len(match["year"])):
            return None
        marked |= year > 99 or short_spans
    part = re.sub(r"([1-4])q", r"q\1", (match["before"] + match["after"]).strip(" -_/,.:"))
    if not marked or not (part in MONTHS or re.fullmatch("([qt][1-4])?", part)):
        return None
    year += 0 if year > 99 else 2000 if year < 50 else 1900
    return f"{year} {part}".strip(), SPAN if match["next"] else LABEL


def year_shifts(table: Table, months: np.ndarray, first: int, naming: str | None) -> np.ndarray:
    """What to add to a year's number for each of its `months`, if it starts in month `first`.

    Months count from 0. One number is taken to name the calendar year that holds most of them.
    """
    by_end = naming != SPAN and (first > 6 or (first == 6 and naming == LABEL))
    if naming != SPAN:
        table.warnings.append(
            f"The years start in {list(MONTHS)[list(MONTHS.values()).index(first + 1)].title()}, "
            f"and each is taken to be named after the calendar year in which it "
            f"{'ends' if by_end else 'starts'}. To settle it, write them as in 2023/24."
        )
    return (months < first).astype(int) - by_end


def on_the_calendar(table: Table, times: Times, naming: str | None) -> Times:
    """Months and quarters in their calendar years, where the rows show that years start later."""
    if times.period == "year" and naming == SPAN:
        table.warnings.append("A year such as 2019/20 is told as 2019, in which it starts.")
    if times.period not in ("month", "quarter"):
        return times
    months = times.wall.astype("datetime64[M]")
    first = _first_month(months[~np.isnat(months)][:_ROWS_JUDGED].view(np.int64))
    if first:
        shifts = year_shifts(table, months.view(np.int64) % 12, first, naming)
        return Times((months + shifts * 12).astype(TIME_DTYPE), None, times.period)
    if naming:
        table.warnings.append(
            f"The file does not show when its fiscal years start, so each {times.period} keeps "
            "its written year and number, as if they started in January."
        )
    return times


def _first_month(months: np.ndarray) -> int:
    """The start of the year that puts the rows in order: 0, unless another does so far better."""

    def disorder(first: int) -> int:
        steps = np.diff(months + 12 * (months % 12 < first))
        return int(min(np.count_nonzero(steps < 0), np.count_nonzero(steps > 0)))

    best = min(range(12), key=lambda first: (disorder(first), first not in months % 12))
    clear = disorder(best) * 2 < disorder(0) and disorder(best) * 8 < len(months)
    return best if clear else 0
