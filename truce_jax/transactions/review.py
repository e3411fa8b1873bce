"""One period of a ledger, with all that the claims of its report are worked out from."""

import functools
import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any, cast

import numpy as np

from narrative.analysis import drivers
from narrative.analysis.drivers import BEFORE, NOW
from narrative.data.calendar import LENGTHS
from narrative.data.series import Series
from narrative.data.sums import Sums, members, numbered
from narrative.data.times import DAY
from narrative.errors import InputError
from narrative.reading.values.table import fold, listed, quoted
from truce_jax.transactions.ledger import Ledger, Window
from truce_jax.transactions.periods import Periods
from truce_jax.transactions.roles import FEW_VALUES

Segment = Mapping[str, str]  # a value for each of some columns; "" where the cell is empty
MOST_SEGMENTS, MOST_COLUMNS = 200_000, 8
_MOST_CELLS = 2_000_000  # combinations of all the columns, in all the windows
_ENOUGH_ROWS = 1_000_000  # With more, fewer windows show the noise.
_WINDOWS, _FEWEST_WINDOWS = 8, 4
_PIECES = 4  # of each compared window, which show the noise of a table without earlier ones
_ROWS_FOR_A_VALUE = 5  # A column with fewer rows for each of many values is an id.
_LONGEST_HISTORY = 1500  # periods


class Review:
    def __init__(self, ledger: Ledger, periods: Periods) -> None:
        self.ledger, self.periods, self.measure = ledger, periods, ledger.roles.measure
        self.now, self.before = periods.now, periods.like(1)
        self.value, self.previous = periods.figure(self.now), periods.figure(self.before)

    @property
    def name(self) -> str:
        return " / ".join(filter(None, (self.measure.column or "rows", self.measure.per)))

    @functools.cached_property
    def settings(self) -> dict[str, Any]:
        """The keywords of `truce_jax.report` that give this review again, but for its `day`."""
        roles = self.ledger.roles
        settings = vars(self.measure) | {"time_column": roles.time, "period": self.periods.period}
        settings |= {"by": roles.splits if roles.asked else None, "target": roles.target}
        settings["unit"] = self.ledger.unit
        return {name: one for name, one in settings.items() if one is not None}

    @property
    def change(self) -> float | None:
        return None if self.value is None or self.previous is None else self.value - self.previous

    @functools.cached_property
    def windows(self) -> list[Window]:
        """This period's, and its like in earlier ones, the latest first."""
        likes = self._likes(_WINDOWS)
        rows = np.cumsum([self.periods.total(one, "rows") for one in likes])
        return likes[: max(int(rows.searchsorted(_ENOUGH_ROWS)), _FEWEST_WINDOWS)]

    def _likes(self, most: int) -> list[Window]:
        earlier: Any = map(self.periods.like, range(1, most))
        return [self.now, *itertools.takewhile(bool, earlier)]

    @functools.cached_property
    def _sizes(self) -> dict[str, int]:
        """Of the columns that could split it. Amounts in several currencies are refused here."""
        roles = self.ledger.roles
        names = list(dict.fromkeys(filter(None, (*roles.splits, roles.currency))))
        counts = self.ledger.sizes(self.windows, names) if names else []
        sizes = dict(zip(names, counts, strict=True))
        if roles.currency and sizes[roles.currency] > 1:
            own = self.ledger.cells(self.windows, [roles.currency]).columns[roles.currency]
            if len(used := [own.names[code] for code in np.unique(own.codes) if code >= 0]) > 1:
                raise InputError(
                    f"{quoted(roles.currency)} has several currencies ({listed(used, 4)}), whose "
                    "amounts do not add up. Convert them, or report on the rows of one."
                )
        return {name: sizes[name] for name in roles.splits}

    @functools.cached_property
    def columns(self) -> tuple[list[str], list[str]]:
        """Those that it is split by, and those that are left out for the limit on segments."""
        sizes, kept = self._sizes, list[str]()
        rows = sum(self.periods.total(one, "rows") for one in self.windows)
        most = max(rows / min(_ROWS_FOR_A_VALUE, len(self.windows)), FEW_VALUES)
        worth = [c for c, n in sizes.items() if n > 1 and (self.ledger.roles.asked or n <= most)]
        worth = worth if self.change is not None else []
        for name in sorted(worth, key=sizes.__getitem__)[:MOST_COLUMNS]:
            counts = [sizes[one] for one in (*kept, name)]
            cells = min(math.prod(counts) * len(self.windows), rows)
            if _segments(counts, rows) <= MOST_SEGMENTS and cells <= _MOST_CELLS:
                kept.append(name)
        return [one for one in worth if one in kept], [one for one in worth if one not in kept]

    @functools.cached_property
    def _quiet(self) -> tuple[list[Window], list[drivers.Pair]]:
        """The windows to sum, and the pairs of them that leave out the change itself."""
        windows, pairs = [*self.windows], [*itertools.pairwise(range(1, len(self.windows)))]
        for start, end in windows[:2] * (len(windows) < _FEWEST_WINDOWS):
            step = (end - start) // _PIECES
            step -= step % DAY * (step > DAY)
            pairs += [(len(windows) + n, len(windows) + n + 1) for n in range(_PIECES - 1)]
            windows += [Window(start + n * step, start + (n + 1) * step) for n in range(_PIECES)]
        return windows, pairs

    @functools.cached_property
    def cells(self) -> Sums:
        return self.ledger.cells(self._quiet[0], self.columns[0])

    @functools.cached_property
    def compared(self) -> Sums:
        """The cells of this period and of the one before."""
        return self.cells.take(self.cells["window"] <= BEFORE)

    @functools.cached_property
    def search(self) -> drivers.Search:
        return drivers.search(self.cells, self._quiet[1], self.measure.adds_up)

    def named(self, codes: Mapping[str, int]) -> Segment:
        columns = self.cells.columns
        return {c: columns[c].names[code] if code >= 0 else "" for c, code in codes.items()}

    def inside(self, segment: Segment, cells: Sums) -> np.ndarray:
        inside = np.ones(len(cells), bool)
        for name, value in segment.items():
            own = cells.columns[name]
            same = np.array([*own.names, ""]) == value
            if not same.any():
                same = np.array([*map(fold, own.names), ""]) == fold(value)
            inside &= same[own.codes]
        return inside

    def sums(self, segment: Segment, count: int = 2) -> np.ndarray:
        """[value and weight, the first windows, 1]. It may be of columns that were left out."""
        cells = self.compared if count == 2 else self.cells
        if not segment.keys() <= cells.columns.keys():
            cells = self.ledger.cells(self.windows[:count], list(segment))
        cells = cells.take(self.inside(segment, cells))
        sums = [np.bincount(cells["window"], cells[f], count)[:count] for f in ("value", "weight")]
        return np.array(sums, float)[..., None]

    def split(self, column: str) -> tuple[list[Segment], np.ndarray]:
        """Its values in the two compared windows, and their [value and weight, window, value]."""
        cells = self.compared
        groups, count = numbered([(codes := cells.columns[column].codes) + 1])
        keys = cells["window"] * count + groups
        sums = [np.bincount(keys, cells[f], 2 * count).reshape(2, -1) for f in ("value", "weight")]
        segments = [self.named({column: code}) for code in codes[members(groups, count)]]
        return segments, np.array(sums)

    def parts(self, sums: np.ndarray) -> drivers.Parts:
        return drivers.parts(sums, self._whole, self.measure.adds_up)

    @functools.cached_property
    def _whole(self) -> np.ndarray:
        return self.sums({})

    def shares(self, sums: np.ndarray) -> np.ndarray:
        """[now and before, segments]: their shares of all the weight."""
        return sums[1] / self._whole[1, [NOW, BEFORE]]

    @functools.cached_property
    def course(self) -> Series:
        """The figure of each whole period so far."""
        periods = self.periods
        last = periods.number - (not periods.finished)
        first = max(int(periods.calendar.slot_of(periods.opening - 1)) + 1, last - _LONGEST_HISTORY)
        return self.series([periods.window(number) for number in range(first, last + 1)])

    @functools.cached_property
    def like_course(self) -> Series:
        """The figure of the same part of each period so far, this one included."""
        if self.periods.finished:
            return self.course
        return self.series(self._likes(_LONGEST_HISTORY)[::-1])

    def series(self, windows: Sequence[Window]) -> Series:
        period = self.periods.period
        fine = "minute" if LENGTHS[period] < DAY else "day" if period == "week" else period
        return Series(
            name=self.name,
            values=np.array([self.periods.figure(one) for one in windows], float),
            times=np.array([one.start for one in windows], "datetime64[us]"),
            resolution=cast(Any, fine),
            unit=self.ledger.unit,
        )


def _segments(sizes: Sequence[int], rows: float) -> float:
    """The most that there can be, over every combination of columns."""
    depths = range(1, drivers.MOST_COLUMNS + 1)
    combinations = (one for depth in depths for one in itertools.combinations(sizes, depth))
    return sum(min(math.prod(one), rows) for one in combinations)
