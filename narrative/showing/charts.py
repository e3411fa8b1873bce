"""The charts that a result may have.

These are plain descriptions, with no markup. All text in them is plain text, in the
language of the result. Times are on the wall clock; a UTC offset is ignored.
"""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Literal, TypeAlias

import numpy as np

from narrative.writing.sentences import Place, Span

HEIGHT = 280  # pixels


@dataclasses.dataclass(frozen=True, eq=False)
class Line:
    """Pass every point: the drawing thins them, and breaks the line at NaN and at long gaps."""

    x: np.ndarray  # datetime64 or numbers, in order
    y: np.ndarray
    name: str = ""
    role: Literal["main", "usual", "crowd"] = "main"  # a crowd is drawn thin and grey


@dataclasses.dataclass(frozen=True, eq=False)
class Band:
    """The usual range."""

    x: np.ndarray
    low: np.ndarray
    high: np.ndarray


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Curves:
    """Values over time: one series, a metric against the usual, or a table's lines."""

    lines: Sequence[Line]
    band: Band | None = None
    spans: Sequence[Span] = ()  # drawn even if no sentence cites them, as phases are
    unit: str | None = None
    y_name: str = ""  # what is plotted, if the title does not say
    indexed: bool = False  # each line starts at 100, for positive values in different units
    x_name: str = ""  # for an axis of steps or rows
    log: bool = False  # set where the text speaks in factors
    limits: tuple[float, float] | None = None  # values that the axis must include
    extent: tuple[Place, Place] | None = None  # times that the other axis must include
    parts: Mapping[float, str] | None = None  # of a cycle: they name the places on its axis
    height: int = HEIGHT
    # The coarsest unit that tells the times exactly, as in `Series.resolution`.
    resolution: str = "minute"


@dataclasses.dataclass(frozen=True, eq=False)
class Row:
    name: str
    starts: np.ndarray  # datetime64
    ends: np.ndarray | None = None  # NaT where unknown
    usual: Sequence[tuple[Place, Place, float]] = ()  # from, to, and how usual, from 0 to 1
    label: str = ""  # shown in place of the name


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Rows:
    """One period or case of a log, with a row of events for each label."""

    start: Place
    end: Place
    rows: Sequence[Row]  # in the order to show; beyond 14, only those that are cited are drawn
    spans: Sequence[Span] = ()
    resolution: str = "minute"  # as for `Curves`


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Days:
    """A person's whole log. The drawing cuts it into days, and gives each day a row.

    A `Span` of times is a run of days. One of numbers is a time of day, in seconds after midnight.
    """

    rows: Sequence[Row]  # one for each label, the most important first; the first 8 get colours


@dataclasses.dataclass(frozen=True, eq=False)
class Layer:
    name: str
    counts: np.ndarray  # one for each bin
    tone: Literal["alert", "note"] | None = None  # red for errors, amber for warnings
    label: str = ""  # shown in place of the name


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Counts:
    """Stacked counts over time, such as a server's lines by level. About 100 bins suit."""

    edges: np.ndarray  # datetime64, one more than the bins
    layers: Sequence[Layer]  # from the bottom up, so put the gravest first
    y_name: str = ""  # "lines per hour"


@dataclasses.dataclass(frozen=True)
class Path:
    steps: tuple[str, ...]
    count: int  # the cases that take exactly these steps
    waits: tuple[float, ...] = ()  # their median seconds from each step to the next


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Paths:
    """A process as its main paths."""

    paths: Sequence[Path]  # the commonest first; about 6 suit
    total: int  # all cases
    waits: Sequence[Path] = ()  # pairs of steps that the text tells, measured over all cases


@dataclasses.dataclass(frozen=True)
class Bar:
    name: str
    amount: float
    label: str  # the amount as the text writes it
    address: str = ""  # of the panel that tells it


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Waterfall:
    """From one figure to another, by parts that add up to the change."""

    start: Bar
    parts: Sequence[Bar]
    end: Bar


Chart: TypeAlias = Curves | Rows | Days | Counts | Paths | Waterfall
