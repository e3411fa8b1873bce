"""Scores the stories' phases beside simple rules, and measures how often a season is found.

FILE has a line of JSON for each series of the Turing Change Point Dataset, with its `values` and
each annotator's `marks`. The planted series are fresh ones: training uses the seeds 0 and 1.
"""

import argparse
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from narrative.data.series import Series
from tests.oracles import change_points
from tests.trials.story_quality import captioner_of
from truce_jax import Captioner
from truce_jax.cache import enable_compilation_cache
from truce_jax.captioning import phases
from truce_jax.data import stories
from truce_jax.evaluation.tables import markdown_table
from truce_jax.model.intervals import STEP
from truce_jax.series.clock import clock_of
from truce_jax.series.panel import Panel

LENGTHS = (28, 48, 100, 200, 500, 2000)
# Short dated series: the points in a year, and in all.
DATED = {"8 quarters": (4, 8), "12 quarters": (4, 12), "24 months": (12, 24), "48 months": (12, 48)}


class Marked(NamedTuple):
    series: Series
    marks: Sequence[Sequence[int]]  # each annotator's change points
    margin: int  # in rows


def read_tcpd(path: Path) -> list[Marked]:
    records = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return [
        Marked(
            Series(name=record["name"], values=np.array(record["values"], float)),
            record["marks"],
            5,
        )
        for record in records
    ]


def planted(count: int, seed: int) -> list[Marked]:
    """A boundary counts as found within 2% of the series' length, or one row."""
    random, marked = np.random.default_rng([0, seed]), []
    while len(marked) < count:
        times, values, told = stories.plant(random, 4, longest=800)
        for own, programs in zip(values, told, strict=True):
            rows = [first for first, _, pattern in programs if pattern != STEP]
            if rows:  # A walk has no planted phases.
                series = Series(name="planted", values=own, steps=times)
                marked.append(Marked(series, [rows[1:]], max(len(times) // 50, 1)))
    return marked[:count]


def changes(captioner: Captioner, marked: list[Marked]) -> list[list[int]]:
    """The rows at which each story's phases start, after the first."""
    told = captioner.caption([item.series for item in marked])
    return [[phase.start.row for phase in story.phases[1:]] for story in told]


def score(marked: list[Marked], found: list[list[int]]) -> tuple[float, float, float]:
    """The mean F1, cover and number of changes."""
    each = [
        (
            change_points.f1(rows, item.marks, item.margin),
            change_points.cover(rows, item.marks, len(item.series)),
            len(rows),
        )
        for item, rows in zip(marked, found, strict=True)
    ]
    return tuple(np.mean(each, axis=0).tolist())


def scores(marked: list[Marked], captioner: Captioner) -> dict[str, tuple[float, float, float]]:
    def by_rule(rule: Callable[..., list[int]]) -> list[list[int]]:
        found = []
        for series in (item.series for item in marked):
            rows = np.flatnonzero(np.isfinite(series.values))
            times = rows if series.steps is None else series.steps[rows]
            found.append(rows[rule(series.values[rows], clock_of(times).places)].tolist())
        return found

    methods: dict[str, list[list[int]]] = {
        "No change at all": [[] for _ in marked],
        "Line simplification": by_rule(change_points.line_simplification),
        "Least squares": by_rule(change_points.least_squares),
        "The plain objective": changes(captioner_of("plain"), marked),
        "The interval model": changes(captioner, marked),
    }
    return {name: score(marked, found) for name, found in methods.items()}


def season_rates(length: int, count: int, seed: int) -> list[float]:
    """How often a season is found in noise and in walks, and the right one in four clear cycles.

    A clear cycle is a sine, a square or a sawtooth wave, on a trend, with a standard deviation
    of two to five times that of the noise.
    """
    random = np.random.default_rng([seed, length])
    white, moves, noise = random.normal(size=(3, count, length))
    turns = 4 * np.arange(length) / length + random.random((count, 1))
    waves = np.stack([np.sin(2 * np.pi * turns), np.sign(turns % 1 - 0.5), turns % 1])
    wave = waves[np.arange(count) % 3, np.arange(count)]
    wave = wave / wave.std(1, keepdims=True) + random.normal(0, 0.5, (count, 1)) * turns
    found = phases.table(wave * random.uniform(2, 5, (count, 1)) + noise).season
    false = [np.isfinite(phases.table(x).season).mean() for x in (white, moves.cumsum(1))]
    return [*false, np.mean(np.abs(found / (length / 4) - 1) < 0.05)]


def dated_rates(year: int, length: int, count: int, seed: int) -> list[float]:
    """How often a season is found in noise, walks and noisy trends, and in two seasonal kinds.

    Their cycle has a random shape and three times the noise's standard deviation. One kind is on a
    trend, and the other has a step of 40 standard deviations.
    """
    random, time = np.random.default_rng([seed, length]), np.arange(length) / length
    noise, shape = random.normal(size=(count, length)), random.normal(size=(count, year))
    season = np.tile(3 * shape / shape.std(1, keepdims=True), length // year) + noise
    step = 40 * (time > random.uniform(0.2, 0.8, (count, 1)))
    months = np.datetime64("2019-01") + 12 // year * np.arange(length)
    kinds = noise, noise.cumsum(1), noise + 10 * time, season + 5 * time, season + step
    times = months.astype("datetime64[us]")
    return [np.isfinite(Panel(values, times).seasons.period).mean() for values in kinds]


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--tcpd", type=Path, help="The series and their marks, as JSON Lines.")
    parser.add_argument("--workdir", help="A run of --config=story, in place of the bundled one.")
    parser.add_argument("--series", type=int, default=1000, help="Of each made-up kind.")
    parser.add_argument("--seed", type=int, default=2)
    arguments = parser.parse_args()
    enable_compilation_cache()
    captioner = Captioner.load(arguments.workdir)
    if arguments.workdir and not captioner.story:
        parser.error(f"{arguments.workdir} holds no weights from truce-train --config=story.")
    sets = {"TCPD": read_tcpd(arguments.tcpd)} if arguments.tcpd else {}
    sets["Planted phases"] = planted(arguments.series, arguments.seed)
    for name, marked in sets.items():
        header = [f"{name} ({len(marked):,} series)", "F1", "Cover", "Changes a series"]
        rows = [
            [method, f"{f1:.3f}", f"{cover:.3f}", f"{count:.1f}"]
            for method, (f1, cover, count) in scores(marked, captioner).items()
        ]
        print(markdown_table(header, rows), end="\n\n")
    rates = [
        [f"{n:,}", *(f"{rate:.1%}" for rate in season_rates(n, arguments.series, arguments.seed))]
        for n in LENGTHS
    ]
    print(markdown_table(["Points", "White noise", "Random walks", "Four clear cycles"], rates))
    rates = [
        [name, *(f"{rate:.1%}" for rate in dated_rates(*size, arguments.series, arguments.seed))]
        for name, size in DATED.items()
    ]
    header = ["Dated", "White noise", "Random walks", "Trends", "A season", "A season and a step"]
    print("", markdown_table(header, rates), sep="\n")
