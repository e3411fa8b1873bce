"""Named columns: what every container is read into."""

import contextlib
import dataclasses
import difflib
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from narrative.data.log import Categories, iso_time
from narrative.data.unread import Unread
from narrative.errors import InputError
from narrative.files import one_line
from narrative.reading.masking import masked_text
from narrative.reading.values.cells import Cells
from narrative.reading.values.conventions import Names
from narrative.reading.values.options import NONE

if TYPE_CHECKING:
    from narrative.reading.values.kinds import CellKind

SAMPLE_SIZE = 200


@dataclasses.dataclass(frozen=True, eq=False)
class Times:
    wall: np.ndarray  # datetime64[us]; NaT where unknown
    offsets: np.ndarray | None = None  # seconds east of UTC
    period: str | None = None  # "year", "quarter", "month" or "day", if written without a clock
    date_order: str | None = None  # the order found for dates such as 01/02/2024

    def __len__(self) -> int:
        return len(self.wall)

    def __getitem__(self, rows: slice | np.ndarray) -> "Times":
        offsets = None if self.offsets is None else self.offsets[rows]
        return Times(self.wall[rows], offsets, self.period, self.date_order)

    @property
    def instants(self) -> np.ndarray:
        if self.offsets is None:
            return self.wall
        return self.wall - self.offsets.astype("timedelta64[s]")


Column = Cells | Times | np.ndarray  # an array holds numbers


@dataclasses.dataclass(eq=False)
class Table:
    names: list[str]
    columns: list[Column]
    places: np.ndarray | None = None  # each row's line; None where rows are simply counted
    place_word: str = "row"
    named: bool = True  # False where the names were made up for lack of a header
    delimiter: str | None = None
    units: dict[int, str] = dataclasses.field(default_factory=dict)
    fiscal: dict[int, str] = dataclasses.field(default_factory=dict)  # how years are named there
    day_zero: str = "1899-12-30"  # of a spreadsheet's day numbers
    after_gaps: set[int] = dataclasses.field(default_factory=set)  # follow an empty column
    steps: int | None = None  # a column that a frame's index shows to be elapsed time
    # The columns that the file itself declares to be labels, by name; the default is first.
    classifiers: dict[str, list[int]] = dataclasses.field(default_factory=dict)
    warnings: list[str] = dataclasses.field(default_factory=list)
    kinds: list["CellKind"] = dataclasses.field(default_factory=list)  # once they are judged
    row_word: str = "row"
    notes: str = ""  # the prose above and under the rows
    lost: list[int] = dataclasses.field(default_factory=list)  # places of rows that were not read
    secret_numbers: list[int] = dataclasses.field(default_factory=list)  # columns, now masked
    # Those warnings that could also be the cause of a refusal.
    flaws: list[str] = dataclasses.field(default_factory=list)

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    @contextlib.contextmanager
    def explaining_errors(self) -> Iterator[None]:
        try:
            # Steps between values near 1e308 overflow, which only shows that they are no times.
            with np.errstate(over="ignore", invalid="ignore"):
                yield
        except InputError as error:
            raise InputError(" ".join([str(error), *self.flaws])) from None

    def place(self, row: int) -> str:
        return f"{self.place_word} {row + 1 if self.places is None else self.places[row]}"

    def quote(self, columns: int | tuple[int, ...], row: int) -> str:
        cells = (as_cells(self.columns[c][row : row + 1]) for c in np.ravel(columns))
        return " and ".join(quoted(cell.text(0)) for cell in cells)

    def warn(self, rows: np.ndarray, what: str) -> None:
        """Notes something about the rows at these indices, with their count and first line."""
        self.warn_at(self.places_of(rows.astype(int)), what)

    def warn_at(self, places: Sequence[int] | np.ndarray, what: str) -> None:
        if len(places):
            first = f"{self.place_word} {np.min(places)}"
            plural = f"s (the first at {first})" if len(places) > 1 else f" ({first})"
            self.warnings.append(f"{len(places):,} {self.row_word}{plural} {what}.")

    def lose(self, rows: np.ndarray, what: str) -> None:
        """As `warn`, for rows that held something which could not be read."""
        self.warn(rows, what)
        self.lost += self.places_of(rows).tolist()

    def places_of(self, rows: np.ndarray) -> np.ndarray:
        return rows + 1 if self.places is None else self.places[rows]

    def unread(self, times: Times) -> Unread:
        """When the `lost` rows were: between the rows around them, if the file is in order."""
        if not (lost := sorted(set(self.lost))):
            return Unread()
        wall = times.wall.view(np.int64)
        steps = np.diff(wall)
        if min((steps < 0).sum(), (steps > 0).sum()) * 10 > len(steps):
            return Unread(np.tile([wall.min(), wall.max()], (len(lost), 1)))
        places = self.places_of(np.arange(len(self)))
        around = [places.searchsorted(lost, "right") - 1, places.searchsorted(lost)]
        return Unread(np.sort(wall.take(np.transpose(around), mode="clip")))

    def keep(self, kept: np.ndarray, why_not: str, *, unread: bool = True) -> None:
        """Drops the rows outside the mask `kept`, and says so. They count as `unread`."""
        if not kept.all():
            (self.lose if unread else self.warn)(np.flatnonzero(~kept), f"left out: {why_not}")
            rest = self.at(kept)
            self.places, self.columns = rest.places, rest.columns

    def at(self, rows: np.ndarray) -> "Table":
        """The rows in a mask. Warnings go to this table."""
        places = self.places_of(np.flatnonzero(rows))
        return dataclasses.replace(self, columns=[c[rows] for c in self.columns], places=places)

    def warn_of_columns(self, columns: Iterable[int], what: str) -> None:
        """Names the columns that are left out, but for those that a warning has named."""
        said = " ".join(self.warnings)
        names = [self.names[c] for c in columns if quoted(self.names[c]) not in said]
        if names:
            subject = "Column {} is" if len(names) == 1 else "Columns {} are"
            self.warnings.append(f"{subject.format(listed(names, 8))} left out: {what}.")

    def sample(self, column: int) -> Column:
        """Some filled cells from all over a column."""
        cells = self.columns[column]
        if isinstance(cells, Cells):
            step = max(len(cells) // (SAMPLE_SIZE * 50), 1)
            thinned = cells[::step] if cells[::step].filled.any() else cells
            cells = thinned[thinned.filled]
        return cells[spread(len(cells), SAMPLE_SIZE)]

    def sample_texts(self, column: int) -> list[str]:
        return as_cells(self.sample(column)).texts()

    def categories(self, column: int) -> Categories:
        return as_cells(self.columns[column]).categories()

    def joined(self, columns: list[int]) -> Categories:
        return combined([self.categories(column) for column in columns], " ")

    def of_kind(self, *kinds: "CellKind", among: Iterable[int] | None = None) -> list[int]:
        among = range(len(self.names)) if among is None else among
        return [column for column in among if self.kinds[column] in kinds]

    def called(self, names: Names, among: Iterable[int] | None = None) -> list[int]:
        """The columns that have such a name, the most conventional first."""
        among = range(len(self.names)) if among is None else among
        ranks = {column: names.rank(self.names[column]) for column in among}
        return [c for _, c in sorted((r, c) for c, r in ranks.items() if r is not None)]

    def is_called(self, column: int, *meanings: Names) -> bool:
        return any(self.names[column] in names for names in meanings)

    def lookup(self, name: str) -> int | None:
        """The column of this name, in any case and spacing, or else of this number from 1."""
        if name in self.names:
            return self.names.index(name)
        folded = [fold(known) for known in self.names]
        if fold(name) in folded:
            return folded.index(fold(name))
        numbers = [str(number + 1) for number in range(len(self.names))]
        return numbers.index(name) if name in numbers else None

    def find(self, name: str, flag: str) -> list[int]:
        """The columns that a flag names: one, several joined by +, or none."""
        if name == NONE and NONE not in self.names and flag not in ("time_column", "label_column"):
            return []
        whole = self.lookup(name)
        if whole is None and name in self.classifiers:
            return self.classifiers[name]
        parts = [whole] if whole is not None else [self.lookup(part) for part in name.split("+")]
        if None in parts:
            raise InputError(
                f"--{flag}: no column is named {quoted(name)}. {offer(name, self.names)}"
            )
        return [part for part in parts if part is not None]

    def title(self, columns: Iterable[int]) -> str:
        return "+".join(self.names[column] for column in columns)


def spread(length: int, count: int) -> np.ndarray:
    """Up to `count` ascending indices, at uneven steps so that no cycle in the rows is missed."""
    if length <= count:
        return np.arange(length)
    fractions = np.arange(count) * 0.6180339887498949 % 1
    return np.array(sorted({int(fraction * length) for fraction in fractions.tolist()}))


def as_cells(column: Column) -> Cells:
    if isinstance(column, Cells):
        return column
    if isinstance(column, Times):
        offsets = [None] * len(column) if column.offsets is None else column.offsets.tolist()
        pairs = zip(column.wall, offsets, strict=True)
        return Cells.of(["" if np.isnat(t) else iso_time(t, offset) for t, offset in pairs])
    distinct, codes = np.unique(column, return_inverse=True)
    return Cells.of(["" if v != v else str(v).removesuffix(".0") for v in distinct.tolist()])[codes]


def combinations(keys: np.ndarray, parts: Sequence[Categories]) -> tuple[np.ndarray, np.ndarray]:
    """The first row of each combination of a key and the parts, and which one each row has."""
    for part in parts:
        keys = keys * np.int64(len(part.names) + 1) + part.codes + 1
        keys = np.unique(keys).searchsorted(keys)
    firsts = np.full(keys.max(initial=-1) + 1, len(keys))
    np.minimum.at(firsts, keys, np.arange(len(keys)))
    return firsts, keys


def combined(parts: Sequence[Categories], separator: str) -> Categories:
    """One category for each combination of the parts, in order of first appearance."""
    if len(parts) == 1:
        return parts[0]
    firsts, keys = combinations(parts[0].codes, parts[1:])
    words = ([part.name(row) for part in parts] for row in np.sort(firsts))
    names = Categories.of([separator.join(filter(None, own)) for own in words])
    return names.take(np.argsort(np.argsort(firsts))[keys])


def renamed(column: Categories, rename: Callable[[str], str]) -> Categories:
    """Names that become alike are joined, and those that become empty are dropped."""
    names = Categories.of([rename(name) for name in column.names])
    return Categories(np.append(names.codes, np.int32(-1))[column.codes], names.names)


def distinct_names(names: Sequence[str]) -> list[str]:
    """Names made unique, with "column 3" for an empty one and "x (2)" for a second x."""
    counts: dict[str, int] = {}
    result = []
    for number, given in enumerate(names, 1):
        name = single_spaced(given) or f"column {number}"
        counts[name] = counts.get(name, 0) + 1
        result.append(name if counts[name] == 1 else f"{name} ({counts[name]})")
    return result


def single_spaced(text: str) -> str:
    return " ".join(one_line(text).split())


def fold(text: str) -> str:
    """Text without its case, spacing and Unicode form."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)
    return "".join(text.casefold().split())


def quoted(text: str) -> str:
    """For a message, which may be about a line that is not yet split into cells and masked."""
    text = masked_text(text)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(names: Sequence[str], most: int = 12) -> str:
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(map(quoted, names[:most])) + rest


def offer(wanted: str, names: Sequence[str]) -> str:
    close = [name for name in names if fold(wanted) in fold(name)]
    close = close or difflib.get_close_matches(wanted, names[:2000], 3)
    return f"Did you mean {listed(close, 5)}?" if close else f"Choose from {listed(names)}."
