"""Checking short texts, each against its own series, as one call of `truce_jax.check` each."""

import re
from collections.abc import Iterator

import numpy as np

import truce_jax
from launch.benchmarks.timing import Measurement, best_seconds
from narrative.data.series import Series

_LENGTHS = (10, 20, 50, 100)
_FIGURE = re.compile(r"\b\d+\.\d\b")
_AS_PEOPLE_WRITE = (
    "Sales climbed from about {first:.0f} in {start} to {last:.1f} in {end}. "
    "The highest figure, {top:.1f}, was recorded in {peak}. "
    "Over the last five years, they grew by roughly {percent:.0f}%. "
    "They averaged {mean:.0f} between {start} and {end}, and never fell below {low:.0f}. "
    "The decline in {peak} was probably caused by a recession."
)


def measure(quick: bool, matrix_rate: float) -> list[Measurement]:
    texts = list(_texts(12 if quick else 300))

    def verdicts() -> int:
        return sum(len(truce_jax.check(series, text).sentences) for series, text in texts)

    def lines() -> int:
        return sum(len(truce_jax.check(series, text).to_lines()) for series, text in texts)

    count = lines()  # The first round reads the lexicons.
    works = {
        f"Checking {len(texts):,} texts, on series of up to {max(_LENGTHS)} points": verdicts,
        "The same, with each sentence's correction, evidence and JSON": lines,
    }
    times = {name: best_seconds(work, 1 if quick else 5) for name, work in works.items()}
    return [
        Measurement(
            work=name,
            value=count / seconds,
            unit="sentences a second",
            at_least=1000 if works[name] is verdicts else None,
            detail=f"{count:,} sentences in {seconds:.2f} s",
        )
        for name, seconds in times.items()
    ]


def _texts(count: int) -> Iterator[tuple[Series, str]]:
    """For each series: our story, that story with wrong figures, and a text in people's style."""
    random = np.random.default_rng(0)
    walks = [_walk(_LENGTHS[n % len(_LENGTHS)], random) for n in range(count)]
    for series, story in zip(walks, truce_jax.Captioner.load().caption(walks), strict=True):
        values = series.values
        yield series, story.summary
        yield series, _FIGURE.sub(lambda found: f"{1.3 * float(found[0]):.1f}", story.summary)
        slots = {"first": values[0], "last": values[-1], "top": values.max(), "low": values.min()}
        slots |= {"mean": values.mean(), "percent": 100 * abs(values[-1] / values[-6] - 1)}
        rows = {"start": 0, "end": -1, "peak": int(values.argmax())}
        times = {name: series.time_at(row) for name, row in rows.items()}
        yield series, _AS_PEOPLE_WRITE.format(**slots, **times)


def _walk(length: int, random: np.random.Generator) -> Series:
    return Series(
        name="Sales",
        values=np.round(100 * np.exp(random.normal(0, 0.05, length).cumsum()), 1),
        times=(np.datetime64("2024") - np.arange(length)[::-1]).astype("M8[us]"),
        resolution="year",
        written_as_periods=True,
    )
