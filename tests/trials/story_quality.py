"""Measures stories: whether a reader could redraw the chart from them, and whether they name the
years that people name.

It reads described series, as `truce-train --config=story` does, and scores the training part and
the held-out part apart. Brackets hold 95% of the scores of resampled charts.
"""

import argparse
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from narrative.data.series import Series, place_of
from tests.oracles import redrawing as oracle
from tests.oracles.named_years import agreement, named_years
from truce_jax import Captioner
from truce_jax.cache import enable_compilation_cache
from truce_jax.data.described import Described, read
from truce_jax.evaluation.tables import markdown_table

DETAILS, LANGUAGES = ("brief", "normal", "full"), ("en", "fr")
_FEWEST_POINTS = 15  # of a chart whose named years are scored
_RESAMPLES = 1000


class Score(NamedTuple):
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        digits = 3 if self.value < 2 else 1
        return f"{self.value:.{digits}f} ({self.low:.{digits}f} to {self.high:.{digits}f})"


Scores = dict[str, Score]


def captioner_of(name: str) -> Captioner:
    """A work directory's, the "bundled" one, or the "plain" objective, with nothing learned."""
    if name == "plain":
        return Captioner(Captioner.load().repertoire, story={})
    return Captioner.load(None if name == "bundled" else name)


def redrawing(
    captioner: Captioner, described: Sequence[Described], detail: str = "normal"
) -> Scores:
    """The mean `error`, `moments`, `least` error and `words`, and the `ratio` of error to least.

    `simplified` is the error of line simplification with as many moments.
    """
    return _scores(_redrawing_means, redrawn(captioner, described, detail))


def redrawn(
    captioner: Captioner, described: Sequence[Described], detail: str = "normal"
) -> np.ndarray:
    """A row for each series: its error, moments, least error, words and simplified error."""
    rows = []
    for told in captioner.caption([one.series for one in described], detail=detail):
        chart, sentences = _chart(told.series), told.to_json()["sentences"]
        found = oracle.redraw(chart, [claim for one in sentences for claim in one["claims"]])
        simple = oracle.through(chart, oracle.simplified(chart, found.moments))
        rows.append((*found, len(told.summary.split()), oracle.error(chart, simple)))
    return np.array(rows)


def naming(captioner: Captioner, described: Sequence[Described], detail: str = "normal") -> Scores:
    """The `precision`, `recall`, `f1` and `years` named, over the charts that are `nameable`."""
    charts = nameable(described)
    told = captioner.caption([one.series for one in charts], detail=detail)
    return _naming_by([story.summary for story in told], charts)


def simplified_naming(described: Sequence[Described]) -> Scores:
    """Up to three times, the year furthest from the line, while that is a tenth of the range."""
    charts, texts = nameable(described), []
    for chart in (_chart(one.series) for one in charts):
        texts.append(" ".join(chart.times[row] for row in oracle.simplified(chart, 5, least=0.1)))
    return _naming_by(texts, charts)


def nameable(described: Sequence[Described]) -> list[Described]:
    """The yearly charts that are long enough, and of which people name some inner year."""
    yearly = (one for one in described if one.series.resolution == "year")
    return [one for one in yearly if len(one.series) >= _FEWEST_POINTS and _people_s_years(one)]


def _naming_by(texts: Sequence[str], charts: Sequence[Described]) -> Scores:
    pairs = [
        (named_years(text, _years(one.series)), _people_s_years(one))
        for text, one in zip(texts, charts, strict=True)
    ]
    return _scores(lambda drawn: agreement(drawn)._asdict(), np.array(pairs, object))


def _people_s_years(one: Described) -> set[int]:
    return named_years(" ".join(facts.text for facts in one.descriptions), _years(one.series))


def _years(series: Series) -> list[int]:
    return [int(str(time)[:4]) for time in series.times]


def _chart(series: Series) -> oracle.Chart:
    rows = np.flatnonzero(~np.isnan(series.values))
    places = place_of(series, rows)
    if series.resolution == "year":
        places = places.astype("datetime64[Y]")
    times = [series.time_at(row) for row in rows]
    return oracle.Chart(times, places.astype(float), series.values[rows])


def _redrawing_means(rows: np.ndarray) -> dict[str, float]:
    error, moments, least, words, simplified = rows.mean(axis=0)
    return {
        "error": error,
        "moments": moments,
        "least": least,
        "ratio": error / least,
        "words": words,
        "simplified": simplified,
        "simplified ratio": simplified / least,
    }


def _scores(measure: Callable[[np.ndarray], dict[str, float]], charts: np.ndarray) -> Scores:
    draws = np.random.default_rng(0).integers(len(charts), size=(_RESAMPLES, len(charts)))
    resampled = [list(measure(charts[draw]).values()) for draw in draws]
    bounds = np.quantile(resampled, [0.025, 0.975], axis=0).T.tolist()
    found = measure(charts).items()
    return {name: Score(float(x), *ends) for (name, x), ends in zip(found, bounds, strict=True)}


def _table(
    systems: dict[str, Callable[[list[Described]], Scores]], described: list[Described]
) -> str:
    rows, names = [], []
    for part, held_out in (("training", False), ("held out", True)):
        if charts := [one for one in described if one.held_out == held_out]:
            for system, measure in systems.items():
                names = list(scores := measure(charts))
                rows.append([f"{part} ({len(charts)})", system, *map(str, scores.values())])
    return markdown_table(["Part", "Model", *(name.capitalize() for name in names)], rows)


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--owid", type=Path, help="series to redraw")
    parser.add_argument("--vistext", type=Path, help="described yearly charts")
    parser.add_argument("--detail", choices=DETAILS, default="normal")
    parser.add_argument("--workdir", action="append", help='repeat it; or "bundled" or "plain"')
    options = parser.parse_args()
    if not (options.vistext or options.owid):
        parser.error("give --owid or --vistext")
    enable_compilation_cache()
    models = {name: captioner_of(name) for name in options.workdir or ["bundled"]}

    def each_model(measure: Callable[..., Scores]) -> dict[str, Callable[..., Scores]]:
        return {name: partial(measure, one, detail=options.detail) for name, one in models.items()}

    if options.owid:
        print(_table(each_model(redrawing), read(options.owid)))
    if options.vistext:
        if not (charts := nameable(read(options.vistext))):
            parser.error(f"{options.vistext}: no description names a year of a long yearly chart")
        print(_table(each_model(naming) | {"line simplification": simplified_naming}, charts))
