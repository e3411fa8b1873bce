"""A server's lines after those of its history, and the days that any moment is compared with."""

import dataclasses
import datetime
import functools
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from narrative.data.log import Categories, Doubt, EventLog, Level, Messages
from narrative.data.times import DAY, SECOND
from narrative.history.timeline import Timeline, grouped
from narrative.reading.text_logs.joining import stacked, templates_of
from narrative.reading.text_logs.lines import REQUEST_MARK, wording_of_template

REFERENCE_DAYS = 14  # two of each weekday
ENOUGH_HISTORY = 3 * DAY
UNRECORDED = 14 * DAY  # A longer gap says nothing of what is usual.
_UNKNOWN_LEVEL = -1  # of a line of a saved routine
_ROTATION = re.compile(r"[._-]\d{4}-?\d\d-?\d\d[\d_-]*|(?:\.\d+)?(?:\.(?:gz|bz2|xz|zst))?$")
_SAME_MOMENT = SECOND  # Access logs keep whole seconds.


class Reference(NamedTuple):
    """For each of several spans, a row with a column for each day that it is compared with."""

    shifts: np.ndarray  # what to add to a time to get the same time of that day
    valid: np.ndarray
    same_weekday: np.ndarray

    def counts(self, times: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """How many of the sorted `times` the span holds on each day; NaN where not valid."""
        edges = (times.searchsorted(edge[:, None] + self.shifts) for edge in (ends, starts))
        return np.where(self.valid, np.subtract(*edges), np.nan)


def quantile(counts: np.ndarray, share: float) -> np.ndarray:
    """For each row, the nearest of its values that are not NaN. NaN if it has none."""
    last = np.maximum(np.count_nonzero(~np.isnan(counts), axis=1) - 1, 0)
    index = np.floor(last * share + 0.5).astype(int)
    return np.sort(counts, axis=1)[np.arange(len(counts)), index]


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Feed:
    """Lines in time order. Times are instants in microseconds, and an index is a *position*."""

    log: EventLog
    messages: Messages  # the log's
    times: np.ndarray
    offsets: np.ndarray  # what the wall clock adds to each time
    templates: Categories
    wordings: Categories  # finer than templates: two cron jobs may share a template
    levels: np.ndarray
    took: np.ndarray  # by each request, or NaN
    rows: np.ndarray  # in the log, or -1 for a line of the history
    start: int  # the log's first line
    end: int  # its last line, or now
    later: np.ndarray  # the levels of the lines after now
    saved: np.ndarray  # marks the lines of a saved routine, which keeps only times and templates
    earlier_only: bool
    ignored: np.ndarray  # for each template
    watched: np.ndarray
    _day_edges: dict[int, np.ndarray] = dataclasses.field(default_factory=dict)

    @classmethod
    def of(
        cls,
        log: EventLog,
        history: EventLog | Timeline | None,
        end: int,
        earlier_only: bool,
        watch: Sequence[str],
        ignore: Sequence[str],
    ) -> "Feed":
        assert log.messages is not None
        stop = int(log.start_instants.view(np.int64).searchsorted(end, side="right"))
        later = log.messages.levels[stop:]
        log = log.take(slice(stop)) if len(later) else log
        assert log.messages is not None
        times, offsets = _clock(log)
        start = int(times[0])
        templates, wordings = Categories(log.labels, log.label_names), log.messages.wordings
        levels, rows = log.messages.levels, np.arange(len(log))
        took = log.messages.took
        if history is not None:
            walls, past_wordings, past_levels = _past(history)
            nearest = np.minimum((times + offsets).searchsorted(walls), len(times) - 1)
            past_offsets = offsets[nearest]
            if isinstance(history, EventLog) and log.start_offsets is not None:
                known = history.start_offsets is not None
                past_offsets = _clock(history)[1] if known else past_offsets
            past = walls - past_offsets
            # What the history holds of the log's own time would be counted twice.
            kept = (past < start) | ((past > end) & (not earlier_only))
            order = np.argsort(np.concatenate([past[kept], times]), kind="stable")
            wordings = stacked([past_wordings.take(kept), wordings]).take(order)
            templates = templates_of(wordings)
            pairs = (past, times), (past_offsets, offsets), (past_levels, levels)
            times, offsets, levels = (np.concatenate([a[kept], b])[order] for a, b in pairs)
            messages = getattr(history, "messages", None)
            past_took = messages.took if messages else np.full(len(past), np.nan, np.float32)
            took = np.concatenate([past_took[kept], took])[order]
            rows = np.concatenate([np.full(kept.sum(), -1), rows])[order]
        saved = levels == _UNKNOWN_LEVEL
        return cls(
            log=log,
            messages=log.messages,
            times=times,
            offsets=offsets,
            templates=templates,
            wordings=wordings,
            levels=_with_known_levels(levels, templates) if saved.any() else levels,
            took=took,
            rows=rows,
            start=start,
            end=end,
            later=later,
            saved=saved,
            earlier_only=earlier_only,
            ignored=_matching(templates, ignore),
            watched=_matching(templates, watch),
        )

    @property
    def since(self) -> int:
        """From when troubles are looked for. A watch has already judged what came before."""
        return self.start if self.log.text_from is None else self.log.text_from

    def offset(self, times: np.ndarray | int) -> np.ndarray:
        """That of the nearest line before."""
        return self.offsets[np.maximum(self.times.searchsorted(times, side="right") - 1, 0)]

    def instant(self, wall: np.ndarray | int) -> np.ndarray:
        return wall - self.offset(wall - self.offset(wall))

    def day(self, times: np.ndarray | int) -> np.ndarray:
        return (times + self.offset(times)) // DAY

    def moment(self, time: int) -> datetime.datetime:
        """An instant on the log's clock, with its offset where the log has one."""
        offset = int(self.offset(time))
        wall: Any = np.datetime64(time + offset, "us").item()
        zone = datetime.timezone(datetime.timedelta(microseconds=offset))
        return wall if self.log.start_offsets is None else wall.replace(tzinfo=zone)

    @functools.cached_property
    def own(self) -> np.ndarray:
        """The positions of the log's own lines."""
        return np.flatnonzero(self.rows >= 0)

    @functools.cached_property
    def counts(self) -> np.ndarray:
        """The lines that each position stands for. Only a flood of repeats makes that over 1."""
        if len(self.log) == len(self.times):
            return self.messages.counts
        return np.where(self.rows >= 0, self.messages.counts[self.rows], 1)

    def count(self, positions: np.ndarray) -> int:
        return int(self.counts[positions].sum())

    @functools.cached_property
    def _floods(self) -> np.ndarray:
        return np.flatnonzero(self.counts > 1)

    def lines(self, start: Any, end: Any, among: np.ndarray | None = None) -> np.ndarray:
        """How many lie from each start up to each end: of all lines, or `among` some positions."""
        edges = self.times.searchsorted([start, end])
        if among is None:
            repeats = (
                self.lines(start, end, self._floods)
                - np.diff(self._floods.searchsorted(edges), axis=0)[0]
            )
            return np.diff(edges, axis=0)[0] + repeats
        edges = among.searchsorted(edges)
        before = np.append(0, np.cumsum(self.counts[among[edges.min() : edges.max()]]))
        return np.diff(before[edges - edges.min()], axis=0)[0]

    def commonest(self, positions: np.ndarray, least: int = 1) -> list[tuple[int, np.ndarray]]:
        """Each template among some lines, with its positions, the commonest first."""
        groups = [(t, positions[own]) for t, own in grouped(self.templates.codes[positions])]
        counted = [(self.count(own), t, own) for t, own in groups]
        return [(t, own) for n, t, own in sorted(counted, key=lambda one: -one[0]) if n >= least]

    @functools.cached_property
    def days(self) -> np.ndarray:
        """The days that have lines."""
        days = self.times + self.offsets
        days //= DAY
        return np.unique(np.append(days[0], days[1:][days[1:] != days[:-1]]))

    @functools.cached_property
    def heeded(self) -> np.ndarray:
        return ~self.ignored[self.templates.codes]

    @functools.cached_property
    def errors(self) -> np.ndarray:
        """The positions of the lines at the level of an error or above."""
        return np.flatnonzero((self.levels >= Level.ERROR) & self.heeded)

    @functools.cached_property
    def possible_errors(self) -> np.ndarray:
        """The errors, and saved lines whose template is an error in the log, or absent."""
        codes = self.templates.codes
        unsure = np.isin(codes, codes[self.errors]) | (self.levels == _UNKNOWN_LEVEL)
        return np.flatnonzero(((self.levels >= Level.ERROR) | (self.saved & unsure)) & self.heeded)

    @functools.cached_property
    def outcomes(self) -> np.ndarray:
        """The first digit of each request's status, and 0 for any other line."""
        names = self.wordings.names
        digits = [int(name[-len("5xx")]) if REQUEST_MARK in name else 0 for name in names]
        return np.array(digits, np.int8)[self.wordings.codes]

    @functools.cached_property
    def echoes(self) -> np.ndarray:
        """Marks the errors that another file has at the moment of a failed request, one each."""
        marks = np.zeros(len(self.times), bool)
        files = self.origins["file"].codes
        errors = self.errors[
            (self.rows[self.errors] >= 0) & (self.levels[self.errors] == Level.ERROR)
        ]
        failed = errors[self.outcomes[errors] > 0]
        others = errors[
            ~np.isin(files[errors], files[failed]) & self.messages.stated[self.rows[errors]]
        ]
        times, ends = self.times[others], self.times[failed]
        first = ends.searchsorted(times - _SAME_MOMENT)
        stop = ends.searchsorted(times + _SAME_MOMENT, side="right")
        before = np.arange(len(times)) - times.searchsorted(times)  # errors of the same instant
        marks[others[before < stop - first]] = True
        return marks

    @functools.cached_property
    def origins(self) -> dict[str, Categories]:
        """Each line's host, file and source. A file is one with those that it was rotated into."""
        paths = Categories.of([_ROTATION.sub("", name) for name in self.messages.file_names])
        known = {**self.log.attributes, "file": paths.take(self.messages.files)}
        return {
            name: Categories(self._with_history(known[name].codes), known[name].names)
            for name in ("host", "file", "source")
            if name in known
        }

    def _with_history(self, codes: np.ndarray) -> np.ndarray:
        """A line of the history takes the one code that its template has in the log, or -1."""
        if len(codes) == len(self.times):
            return codes
        templates = self.templates.codes[self.own]
        sole = np.full(len(self.templates.names), -1, np.int32)
        sole[templates] = codes
        sole[templates[sole[templates] != codes]] = -1
        return np.where(self.rows >= 0, codes[self.rows], sole[self.templates.codes])

    @functools.cached_property
    def by_template(self) -> dict[int, np.ndarray]:
        return dict(grouped(self.templates.codes))

    @functools.cached_property
    def timed(self) -> dict[int, np.ndarray]:
        """The same, less what is ignored, and what has repeats whose times are only estimates."""
        repeats = np.flatnonzero(self.messages.doubts & Doubt.TIME.value)
        unfit = self.ignored.copy()
        unfit[self.templates.codes[self.own[repeats]]] = True
        return {template: own for template, own in self.by_template.items() if not unfit[template]}

    @functools.cached_property
    def firsts(self) -> np.ndarray:
        """Each template's first position."""
        firsts = np.full(len(self.templates.names), len(self.times))
        firsts[list(self.by_template)] = [own[0] for own in self.by_template.values()]
        return firsts

    @functools.cached_property
    def streams(self) -> list[tuple[int, Level, np.ndarray]]:
        """Each template at each of its levels, with its positions."""
        found = []
        for template, positions in self.by_template.items():
            levels = self.levels[positions]
            low, high = int(levels.min()), int(levels.max())
            for level in range(max(low, 0), high + 1) if not self.ignored[template] else ():
                if len(own := positions if low == high else positions[levels == level]):
                    found.append((template, Level(level), own))
        return found

    @functools.cached_property
    def _stretches(self) -> tuple[np.ndarray, np.ndarray]:
        """The starts and ends of the recorded stretches, and the time recorded by each."""
        own = self.rows >= 0
        gaps = np.diff(self.times)
        # Between a history and its log there is no record, unless one runs on into the other.
        breaks = np.flatnonzero((gaps > UNRECORDED) | ((own[1:] != own[:-1]) & (gaps > DAY // 24)))
        ends = np.column_stack([self.times[breaks], self.times[breaks + 1]]).ravel()
        edges = np.concatenate([self.times[:1], ends, self.times[-1:]])
        totals = np.cumsum(np.diff(edges, prepend=edges[0]) * (np.arange(len(edges)) % 2))
        return edges.astype(float), totals.astype(float)

    def recorded(self, start: np.ndarray | int, end: np.ndarray | int) -> np.ndarray:
        """How much of the time between two moments was recorded."""
        return np.interp(end, *self._stretches) - np.interp(start, *self._stretches)

    def window(self, time: int) -> tuple[int, int]:
        """From the first to the last day that `time` is compared with."""
        first, stop = self._reference_days(np.array([time]))[:2]
        last = self.instant((self.days[stop[0] - 1] + 1) * DAY) if stop[0] else time
        end = time if self.earlier_only else max(time, int(last))
        return int(self.instant(self.days[first[0]] * DAY)), end

    def history(self, time: int) -> int:
        """How long a record `time` is judged by."""
        end = time if self.earlier_only else int(self.times[-1])
        return int(self.recorded(int(self.times[0]), end))

    def reference(self, starts: np.ndarray, ends: np.ndarray) -> Reference:
        """The two weeks of days before each span. Near the start, later days make up for them."""
        first, stop, own = self._reference_days(starts)
        index = first[:, None] + np.arange(REFERENCE_DAYS + 1)
        apart = self.days[np.minimum(index, len(self.days) - 1)] - own[:, None]
        shifts = apart * DAY
        if self.log.start_offsets is not None:
            shifts += self.offset(starts)[:, None] - self.offset(starts[:, None] + shifts)
        length = (ends - starts)[:, None]
        whole = self.recorded(starts[:, None] + shifts, ends[:, None] + shifts) >= 0.9 * length
        valid = (index < stop[:, None]) & (apart != 0) & whole
        return Reference(shifts, valid, valid & (apart % 7 == 0))

    def other_days(self, time: int) -> np.ndarray:
        """The starts and the ends of the days that `time` is compared with."""
        day = int(self.day(time))
        if day not in self._day_edges:
            first, stop, _ = self._reference_days(self.instant(np.array([day * DAY + DAY // 2])))
            days = self.days[first[0] : stop[0]]
            self._day_edges[day] = self.instant((days[days != day] + np.array([[0], [1]])) * DAY)
        return self._day_edges[day]

    def precedents(self, time: int, others: np.ndarray) -> int:
        """How many of the days that `time` is compared with hold one of the sorted `others`."""
        starts, ends = others.searchsorted(self.other_days(time))
        return int(np.count_nonzero(ends > starts))

    def _reference_days(self, times: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        own = self.day(times)
        index = self.days.searchsorted(own)
        opening = 0 if self.earlier_only else min(REFERENCE_DAYS + 1, len(self.days))
        return np.maximum(index - REFERENCE_DAYS, 0), np.maximum(index, opening), own


def _clock(log: EventLog) -> tuple[np.ndarray, np.ndarray]:
    times = log.start_instants.view(np.int64)
    return times, log.starts.view(np.int64) - times


def _past(history: EventLog | Timeline) -> tuple[np.ndarray, Categories, np.ndarray]:
    """A history's times on the wall clock, its wordings and its levels."""
    if isinstance(history, Timeline):
        walls, codes, names = history.start, history.label, history.labels
    elif history.messages is None:
        walls, codes, names = history.starts.view(np.int64), history.labels, history.label_names
    else:
        return history.starts.view(np.int64), history.messages.wordings, history.messages.levels
    wordings = Categories(codes, tuple(map(wording_of_template, names)))
    return walls, wordings, np.full(len(walls), _UNKNOWN_LEVEL, np.int8)


def _with_known_levels(levels: np.ndarray, templates: Categories) -> np.ndarray:
    """A routine keeps no levels, so a line takes the lowest that its template has in the log."""
    known = levels != _UNKNOWN_LEVEL
    lowest = np.full(len(templates.names), Level.FATAL + 1, np.int8)
    np.minimum.at(lowest, templates.codes[known], levels[known])
    lowest[lowest > Level.FATAL] = _UNKNOWN_LEVEL
    return np.where(known, levels, lowest[templates.codes])


def _matching(templates: Categories, texts: Sequence[str]) -> np.ndarray:
    """The templates that hold one of `texts`, in any case."""
    wanted = [text.casefold() for text in texts if text]
    return np.array([any(t in name.casefold() for t in wanted) for name in templates.names], bool)
