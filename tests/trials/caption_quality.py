"""Measures captions by the judge, on windows cut from real series. Nothing is fitted here.

Each file gives the same number of windows, of 12 to 2,000 points, log-uniformly. The captioner is
scored as it is, without its check, and without its network.
"""

import argparse
import collections
import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from narrative.reading import Series, read_series
from tests.oracles.calibration import calibration_error
from truce_jax import Captioner
from truce_jax.captioning import choosing
from truce_jax.captioning.repertoire import Repertoire
from truce_jax.evaluation.judge import Panel
from truce_jax.series.chart import Chart, charts_of

SHORTEST, LONGEST = 12, 2000
TOP = 3


def files_in(sources: Sequence[Path]) -> list[Path]:
    """The files of series among `sources`, and in those that are folders."""
    return [
        path
        for source in sources
        for path in (sorted(source.iterdir()) if source.is_dir() else [source])
        if path.name not in ("expected.tsv", "windows.json")
    ]


def cut_windows(paths: Sequence[Path], count: int, seed: int) -> Iterator[Series]:
    """Seeded windows with at least 12 known values, from each file in turn."""
    rng = np.random.default_rng(seed)
    files = [
        [series for series in read_series(path) if np.isfinite(series.values).sum() >= SHORTEST]
        for path in paths
    ]
    for number in range(count):
        choices = files[number % len(files)]
        series = choices[rng.integers(len(choices))]
        known = np.flatnonzero(np.isfinite(series.values))
        size = round(np.exp(rng.uniform(np.log(SHORTEST), np.log(min(LONGEST, len(known))))))
        start = rng.integers(len(known) - size + 1)
        yield series.take(slice(known[start], known[start + size - 1] + 1))


def as_plotted(chart: Chart) -> np.ndarray:
    """The judge takes no times, so uneven points are read off the plotted line at even ones.

    The nearest sample takes each extreme, which interpolation could shave.
    """
    if chart.positions is None:
        return chart.values[0]
    even = np.interp(np.linspace(0, 1, len(chart)), chart.positions, chart.values[0])
    for extreme in (chart.values[0].argmin(), chart.values[0].argmax()):
        even[round(chart.positions[extreme] * (len(chart) - 1))] = chart.values[0][extreme]
    return even


def unchecked_choice(repertoire: Repertoire, salience: np.ndarray) -> list[int]:
    """What would be said of one series if the check refused nothing."""
    said: list[int] = []
    for index in np.argsort(-salience, kind="stable").tolist():
        if salience[index] > -np.inf and not np.isin(said, repertoire.overlapping[index]).any():
            said.append(index)
    return said[:TOP]


def by_rules_alone(repertoire: Repertoire, chart: Chart) -> list[int]:
    """Every claim that passes the check is put forward, in the order that trained the prior."""
    worth = np.array([program.claim.worth(chart.profile)[0] for program in repertoire.programs])
    return unchecked_choice(repertoire, np.where(worth > 0, worth, -np.inf))


def _assessed(repertoire: Repertoire, windows: Sequence[Series]) -> tuple:
    """A chart for each window, and their truth and salience."""
    charts = [chart for window in windows for chart in charts_of([window])]
    charts, truth, salience = zip(*repertoire.assess_charts(charts), strict=True)
    return charts, np.concatenate(truth), np.concatenate(salience)


def measure(captioner: Captioner, windows: Sequence[Series]) -> dict[str, dict[str, float]]:
    repertoire, programs = captioner.repertoire, captioner.repertoire.programs
    charts, truth, salience = _assessed(repertoire, windows)
    panel = Panel([as_plotted(chart) for chart in charts], axis=None)
    true = np.stack([panel.true_of(program.words) for program in programs], axis=1)

    printed = _printed(repertoire, charts, salience, TOP)
    unchecked = [unchecked_choice(repertoire, row) for row in salience]
    passes = np.ones_like(true)
    for row, (chart, said) in enumerate(zip(charts, unchecked, strict=True)):
        passes[row, said] = [choosing.holds(programs[n].claim, chart.profile)[0] for n in said]
    ruled = [by_rules_alone(repertoire, chart) for chart in charts]
    same_first = np.mean([a[:1] == b[:1] for a, b in zip(printed, ruled, strict=True)])
    return {
        "printed": _scores(printed, true) | _beliefs(printed, true, truth, passes),
        "before the check": _scores(unchecked, true) | _beliefs(unchecked, true, truth, passes),
        "without the network": _scores(ruled, true) | {"same first caption": float(same_first)},
        "every program": {"calibration error": calibration_error(truth.ravel(), true.ravel())},
    }


def _printed(
    repertoire: Repertoire, charts: Sequence[Chart], salience: np.ndarray, top: int
) -> list[list[int]]:
    """What `Captioner.caption` chooses, without the stories that take most of its time."""
    rows = zip(salience.copy(), charts, strict=True)
    chosen = (choosing.choose(repertoire, chart, row[None], top) for row, chart in rows)
    return [own[own >= 0].tolist() for own in chosen]


def _cells(chosen: list[list[int]], top: int) -> tuple[np.ndarray, ...]:
    """The windows and the programs of each window's first `top` captions."""
    return tuple(np.array([(row, p) for row, said in enumerate(chosen) for p in said[:top]]).T)


def _scores(chosen: list[list[int]], true: np.ndarray) -> dict[str, float]:
    every, first = _cells(chosen, TOP), _cells(chosen, 1)
    of_others = (true.sum(0) - true) / (len(true) - 1)
    claims_made = collections.Counter(first[1].tolist())
    return {
        "windows": len(chosen),
        "windows with a caption": len(first[0]) / len(chosen),
        "captions": len(every[0]),
        "first captions true": true[first].mean(),
        "all captions true": true[every].mean(),
        "first captions true of other windows": of_others[first].mean(),
        "all captions true of other windows": of_others[every].mean(),
        "distinct first claims": len(claims_made),
        "share of the commonest first claim": max(claims_made.values()) / len(first[0]),
    }


def _beliefs(
    chosen: list[list[int]], true: np.ndarray, truth: np.ndarray, passes: np.ndarray
) -> dict[str, float]:
    every, first = _cells(chosen, TOP), _cells(chosen, 1)
    return {
        "calibration error": calibration_error(truth[every], true[every]),
        "first captions that the check removes": 1 - passes[first].mean(),
        "all captions that the check removes": 1 - passes[every].mean(),
    }


def trends_in_noise(captioner: Captioner, count: int, seed: int) -> float:
    """The share of white-noise series of 200 points that are said to go up or down."""
    noise = np.random.default_rng(seed).normal(size=(count, 200))
    trends = {"increase", "decrease", "ends_higher", "ends_lower"}
    windows = [Series(name="noise", values=values) for values in noise]
    programs = captioner.repertoire.programs
    charts, _, salience = _assessed(captioner.repertoire, windows)
    said = _printed(captioner.repertoire, charts, salience, len(programs))
    return float(np.mean([any(programs[n].claim.pattern in trends for n in own) for own in said]))


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sources", nargs="+", type=Path)
    parser.add_argument("--windows", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--workdir")
    options = parser.parse_args()
    paths = files_in(options.sources)
    captioner = Captioner.load(options.workdir)
    results = measure(captioner, list(cut_windows(paths, options.windows, options.seed)))
    results["white noise"] = {"given a trend": trends_in_noise(captioner, 1000, options.seed)}
    rounded = {
        part: {name: round(value, 4) for name, value in scores.items()}
        for part, scores in results.items()
    }
    print(json.dumps(rounded, indent=2, default=float))
