"""Measures stories: whether they name the moments that people name, and whether they are true.

Each line of the VisText file has a chart's `years` and `values`, and people's `texts` about it.
The windows are cut as in `caption_quality`. Each is told in English at normal detail, and
again at one of the five other settings of detail and language. The story's judge reads them all.
"""

import argparse
import itertools
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from narrative.data.series import Series
from tests.oracles.named_years import agreement, named_years
from tests.oracles.story_judge import Fault, faults
from tests.trials.caption_quality import cut_windows, files_in
from truce_jax import Captioner, Description
from truce_jax.cache import enable_compilation_cache
from truce_jax.series.corners import simplify

DETAILS, LANGUAGES = ("brief", "normal", "full"), ("en", "fr")


def faults_of(told: Description, text: str | None = None) -> list[Fault]:
    """The judge's verdict on a story, or on another `text` about the same series."""
    series = told.series
    return faults(
        told.summary if text is None else text,
        series.values,
        series.steps if series.times is None else series.times,
        lang=told.lang,
        name=series.name,
        unit=series.unit,
        step_name=series.time_column if series.times is None else None,
        axis=told.axis,
    )


def stories(captioner: Captioner, windows: Sequence[Series]) -> Iterator[Description]:
    yield from captioner.caption(windows, top=1)
    others = [pair for pair in itertools.product(DETAILS, LANGUAGES) if pair != ("normal", "en")]
    for turn, (detail, lang) in enumerate(others):
        yield from captioner.caption(windows[turn :: len(others)], detail=detail, lang=lang, top=1)


def truthfulness(captioner: Captioner, windows: Sequence[Series]) -> dict[str, Any]:
    sentences, false = 0, []
    for told in stories(captioner, windows):
        sentences += len(told.sentences)
        place = f"{told.series.source}, {told.series.time_at(0)}, {len(told.series)} points"
        false += [{"where": place, **fault._asdict()} for fault in faults_of(told)]
    return {"windows": len(windows), "sentences": sentences, "false": len(false), "faults": false}


def vistext(captioner: Captioner, path: Path, details: Sequence[str] = DETAILS) -> dict[str, Any]:
    charts = [json.loads(line) for line in path.read_text("utf-8").splitlines() if line.strip()]
    series = [_yearly(chart["years"], chart["values"]) for chart in charts]
    texts = {
        detail: [told.summary for told in captioner.caption(series, detail=detail)]
        for detail in details
    }
    texts["every year"] = [" ".join(map(str, chart["years"])) for chart in charts]
    texts["line simplification"] = [_simplified(chart) for chart in charts]
    people = [named_years(" ".join(chart["texts"]), chart["years"]) for chart in charts]
    scores = {}
    for system, own in texts.items():
        named = [named_years(text, chart["years"]) for text, chart in zip(own, charts, strict=True)]
        found = agreement(zip(named, people, strict=True))
        scores[system] = {name: round(score, 3) for name, score in found._asdict().items()}
    return {"charts": len(charts), **scores}


def _yearly(years: list[int], values: list[float]) -> Series:
    order = np.argsort(years, kind="stable")
    times = (np.array(years)[order] - 1970).astype("datetime64[Y]").astype("datetime64[us]")
    return Series(
        name="value", values=np.array(values, float)[order], times=times, resolution="year"
    )


def _simplified(chart: dict[str, Any]) -> str:
    """Up to three times, the year furthest from the line, while that is a tenth of the range."""
    years, values = np.array(chart["years"]), np.array(chart["values"])
    return " ".join(map(str, years[simplify(values, years, most=3, least=0.1)]))


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sources", nargs="*", type=Path)
    parser.add_argument("--vistext", type=Path)
    parser.add_argument("--windows", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--workdir")
    options = parser.parse_args()
    paths = files_in(options.sources)
    if not paths and not options.vistext:
        parser.error("give files of series, or --vistext")
    enable_compilation_cache()
    captioner, results = Captioner.load(options.workdir), {}
    if options.vistext:
        results["VisText"] = vistext(captioner, options.vistext)
    if paths:
        windows = list(cut_windows(paths, options.windows, options.seed))
        results["truth"] = truthfulness(captioner, windows)
    print(json.dumps(results, indent=2, ensure_ascii=False))
