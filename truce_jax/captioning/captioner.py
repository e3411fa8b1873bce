"""A trained model, applied to anyone's series."""

import collections
import contextlib
import dataclasses
import functools
import gc
import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol, TypedDict, Unpack, overload

import numpy as np

from narrative.data.series import Series
from narrative.data.shown import DatesShown
from narrative.errors import InputError
from narrative.language import Dates, get_language
from narrative.showing.results import Results
from narrative.telling.topic import tell
from truce_jax.captioning import bundle, choosing, inputs, phases
from truce_jax.captioning.account import SeriesAccount
from truce_jax.captioning.choosing import Shown
from truce_jax.captioning.phases import DETAILS, PhaseTable, Weights
from truce_jax.captioning.repertoire import Repertoire
from truce_jax.captioning.results import BestCaptions, Caption, Description
from truce_jax.captioning.story.telling import notice
from truce_jax.captioning.windows import windows
from truce_jax.claims import Claim
from truce_jax.series import scaling
from truce_jax.series.chart import Chart, in_blocks

# How many series, and how many values, are worked on at once. More gain nothing, and cost memory.
_FOR_STORIES, _FOR_CAPTIONS = (1024, 640_000), (65_536, 4_000_000)
_TOP = 3


class _Column(Protocol):
    """A pandas or Polars Series."""

    def to_frame(self) -> Any: ...


_OneSeries = Sequence[float | None] | np.ndarray[tuple[int], Any] | Series | _Column


class _Options(TypedDict, total=False):
    times: Any
    name: str | None
    axis: scaling.Axis | None
    top: int | None
    lang: str
    detail: str
    unit: str | None
    time_column: str | None
    missing: str | Sequence[str | float] | None


class Captioner:
    """Says what is true of series.

    >>> captioner = Captioner.load()
    >>> captioner.caption([3, 4, 4, 5, 9, 14, 8, 5, 4, 4, 3]).captions[0].text
    'peaks in the middle'
    """

    def __init__(self, repertoire: Repertoire, story: Weights | None = None) -> None:
        self.repertoire, self.story = repertoire, story

    @classmethod
    def load(cls, workdir: str | os.PathLike[str] | None = None) -> "Captioner":
        """The bundled model, or the one that `truce-train` left in `workdir`."""
        if workdir is None:
            return cls(_bundled())
        if (story := phases.load(workdir)) is not None:
            return cls(_bundled(), story)
        from truce_jax.captioning import trained  # Flax and Orbax take seconds to import.

        return cls(trained.load_repertoire(workdir))

    @property
    def programs(self) -> tuple[Claim, ...]:
        """The (pattern, locate) of each program that may be spoken."""
        return tuple(program.claim for program in self.repertoire.programs)

    @overload
    def caption(
        self,
        values: Any,
        *,
        window: int | str,
        column: str | None = None,
        **options: Unpack[_Options],
    ) -> list[Description]: ...
    @overload
    def caption(
        self, values: Any, *, column: str, window: None = None, **options: Unpack[_Options]
    ) -> Description: ...
    @overload
    def caption(
        self, values: _OneSeries, *, window: None = None, **options: Unpack[_Options]
    ) -> Description: ...
    @overload
    def caption(
        self, values: Any, *, window: None = None, **options: Unpack[_Options]
    ) -> list[Description]: ...
    def caption(
        self,
        values: Any,
        *,
        times: Any = None,
        name: str | None = None,
        axis: scaling.Axis | None = None,
        top: int | None = None,
        window: int | str | None = None,
        lang: str = "en",
        detail: str = "normal",
        unit: str | None = None,
        column: str | None = None,
        time_column: str | None = None,
        missing: str | Sequence[str | float] | None = None,
    ) -> Description | list[Description]:
        """A `Description` of one series, or a list of them for several series or for windows.

        Args:
            values: A list, an array with a series in each row, a pandas or Polars object, or
                anything else that `narrative.reading.read_series` takes or gives. NaN is a gap.
            times: A time for each value, if they are not evenly spaced.
            name: What the summary calls the series.
            axis: The chart's range, against which a small move is flat. By default each series
                or window fills its own chart, so that units change nothing.
            top: The most captions for each series, which are then listed under its story. Without
                it there are up to three, and only a caption model of your own has them listed.
            window: Describes each stretch of this many points on its own, or each "day", "week",
                "month", "quarter" or "year" of the calendar.
            lang: "en" or "fr".
            detail: "brief" for one sentence, "normal" for a paragraph, "full" for more.
            unit: The values' unit, in place of the header's. With "%", changes are in points.
            column: The one series to describe, of a frame or a file.
            time_column: The column of times in a frame or a file, if that is not clear.
            missing: The codes for a missing value in a frame or a file, or "none".
        """
        listed = top is not None or self.repertoire is not _bundled()
        axis = scaling.checked_axis(axis)
        top = inputs.checked_count("top", _TOP if top is None else top, 1)
        get_language(lang)
        if detail not in DETAILS:
            raise InputError(f"detail is {detail!r}: give one of {', '.join(DETAILS)}")
        reading: dict[str, Any] = {"column": column, "time_column": time_column, "missing": missing}
        found, single = inputs.as_series(values, times, name, **reading)
        if unit is not None:
            found = [dataclasses.replace(series, unit=unit.strip() or None) for series in found]
        found = [_beside(series, axis) for series in found]
        cut = [[series] if window is None else windows(series, window) for series in found]
        parts = [(part, part is own[-1]) for own in cut for part in own]
        descriptions: list[Description] = []
        for batch in _batches([len(part) for part, _ in parts]):
            some, latest = zip(*parts[batch], strict=True)
            # Captions are found for a whole batch at once, but only if one of them is read.
            shown = functools.partial(choosing.shown, self.repertoire, some, axis, top, lang)
            captions = functools.partial(_captions, functools.cache(_uncollected()(shown)))
            stories = notice(some, latest, axis, self.story, detail, many=len(parts) >= phases.MANY)
            with _uncollected():
                # To do one kind of work at a time suits the processor's caches, and saves a tenth.
                for n, noticed in enumerate(list(stories)):
                    account = SeriesAccount(noticed, lang, functools.partial(captions, n), listed)
                    with DatesShown.of([some[n]]).applied():
                        descriptions.append(tell(account, some[n].warnings))
        descriptions = _told_apart(descriptions)
        return descriptions[0] if single and window is None else Results(descriptions)

    def best(
        self, values: Any, *, axis: scaling.Axis | None = None, lang: str = "en"
    ) -> BestCaptions:
        """The first caption of each row of `values` [series, points], checked as in `caption`.

        It builds no evidence and no summary, and so is hundreds of times faster.
        """
        texts = [program.text(lang) for program in self.repertoire.programs]
        rows = inputs.as_rows(values)
        chosen, truth = np.full(len(rows), -1), np.zeros(len(rows), np.float32)

        def keep(charts: list[Chart]) -> None:
            for chart, truths, salience in self.repertoire.assess_charts(charts):
                first = choosing.choose(self.repertoire, chart, salience, 1)[:, 0]
                chosen[chart.numbers] = first
                truth[chart.numbers] = np.where(first < 0, 0, truths[np.arange(len(first)), first])

        in_blocks(keep, rows, _FOR_CAPTIONS, axis=scaling.checked_axis(axis))
        return BestCaptions(np.array([*texts, ""], object)[chosen], chosen, truth)

    def truths(self, values: Any, *, axis: scaling.Axis | None = None) -> np.ndarray:
        """The calibrated truth of each of `programs` in each row of `values`: [series, programs].

        These are the model's beliefs: no check is run. A row with under three values gets zeros.
        """
        rows = inputs.as_rows(values)
        truth = np.zeros((len(rows), len(self.programs)), np.float32)

        def keep(charts: list[Chart]) -> None:
            for chart, truths, _ in self.repertoire.assess_charts(charts):
                truth[chart.numbers] = truths

        in_blocks(keep, rows, _FOR_CAPTIONS, axis=scaling.checked_axis(axis))
        return truth

    def phases(self, values: Any) -> PhaseTable:
        """The phases and the season of each row of `values` [series, points], without words."""
        return phases.table(inputs.as_rows(values), self.story)


def _captions(shown: Callable[[], dict[int, list[Shown]]], number: int) -> tuple[Caption, ...]:
    return tuple(map(Caption.of, shown().get(number, ())))


@contextlib.contextmanager
def _uncollected() -> Iterator[None]:
    """Puts off the search for cycles, which would scan a batch's results over and over."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.collect(1)  # One scan, in place of one for each young generation.
            gc.enable()


def _batches(lengths: list[int]) -> Iterator[slice]:
    start = size = 0
    for stop, length in enumerate(lengths, 1):
        size += length
        if stop - start == _FOR_STORIES[0] or size >= _FOR_STORIES[1] or stop == len(lengths):
            yield slice(start, stop)
            start, size = stop, 0


def _beside(series: Series, axis: scaling.Axis | None) -> Series:
    if axis is None or not ((series.values < axis[0]).any() or (series.values > axis[1]).any()):
        return series
    widened = f"{series.name!r} goes beyond --axis, which is widened to hold it."
    return dataclasses.replace(series, warnings=(*series.warnings, widened))


def _told_apart(descriptions: list[Description]) -> list[Description]:
    """Where a name repeats, as for windows, each title has its stretch of time."""
    uses = collections.Counter(one.name for one in descriptions)

    def dated(one: Description) -> Description:
        series, ends = one.series, [0, len(one.series) - 1]
        first, last = map(series.time_at, ends)
        if series.times is not None and not one.dates_shown.year:
            moments = series.times[ends].tolist()
            with one.dates_shown.applied():
                first, last = map(Dates(moments, one.lang, series.resolution).name, moments)
        return dataclasses.replace(
            one,
            title=f"{one.title}, {first} – {last}",
            start=None if series.times is None else series.times[0].item(),
        )

    return [dated(one) if uses[one.name] > 1 and len(one.series) else one for one in descriptions]


_bundled = functools.cache(bundle.read_repertoire)
