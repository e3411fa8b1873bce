"""Checks our own stories and comparisons from their text alone, and again with one thing altered.

Stories are told of windows, cut as in `caption_quality`, at each detail and in each language.
Comparisons are of a few series from one file, or of a simulated crowd. An altered figure moves by
15% to 40%, an altered date takes its year, month or day from another row, and an altered direction
is the opposite verb. An altered sentence is read in its place in the text, and may still be true.
"""

import argparse
import collections
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from narrative.data.series import Series
from narrative.language import get_language
from narrative.reading import read_series
from tests.simulators.crowds import CROWDS, NOISES, SHAPES, made_up
from tests.trials.caption_quality import cut_windows, files_in
from tests.trials.story_quality import LANGUAGES, stories
from truce_jax import Captioner, CheckedSentence, check, compare
from truce_jax.evaluation.tables import markdown_table

_OPPOSITES = {
    "en": "rose/fell jumped/dropped spiked/dipped risen/fallen doubled/halved",
    "fr": "augmenté/baissé bondi/chuté progressé/reculé montée/descendue remontée/retombée",
}
_DIGITS = {"en": r"\d[\d,]*(?:\.\d+)?", "fr": r"\d[\d\u202f]*(?:,\d+)?"}


class Told(NamedTuple):
    series: list[Series]
    lang: str
    sentences: list[str]
    figures: list[list[str]]  # of each sentence, as it writes them

    @classmethod
    def of(cls, series: Sequence[Series], result) -> "Told":
        sentences = result.sentences
        figures = [[getattr(mark, "label", "") for mark in one.marks] for one in sentences]
        return cls(list(series), result.lang, [one.text for one in sentences], figures)

    def checked(self, sentences: Sequence[str] | None = None) -> Sequence[CheckedSentence]:
        text = " ".join(sentences or self.sentences)
        return check(self.series, text, lang=self.lang).sentences


def told_stories(windows: Sequence[Series]) -> list[Told]:
    return [Told.of([one.series], one) for one in stories(Captioner.load(), windows)]


def told_comparisons(paths: Sequence[Path], count: int, random: Generator) -> list[Told]:
    files = [found for path in paths if len(found := read_series(path)) > 1]
    told = []
    for number in range(count):
        if files and number % 3:
            found = files[random.integers(len(files))]
            size = min(len(found), random.choice([2, 3, 5, 12]))
            table = [found[n] for n in random.choice(len(found), size, replace=False)]
        else:
            odd = random.choice([None, *SHAPES])
            values = made_up(random, random.choice(CROWDS), random.choice(NOISES), odd).table
            table = [Series(name=f"Site {n + 1}", values=row) for n, row in enumerate(values)]
        told.append(Told.of(table, compare(table, lang=LANGUAGES[number % 2])))
    return told


def with_another_figure(told: Told, number: int, random: Generator) -> str | None:
    sentence, digits = told.sentences[number], _DIGITS[told.lang]
    quoted = {found[0] for one in told.figures[number] if (found := re.search(digits, one))}
    places = [
        found
        for found in re.finditer(rf"(?<![\d.,:])({digits})(?<!,)(\s?%)?", sentence)
        if found[2] or (found[1] in quoted and sentence.count(found[1]) == 1)
    ]
    if not places:
        return None
    found = places[random.integers(len(places))]
    point = "." if told.lang == "en" else ","
    plain = re.sub(rf"[^\d{point}]", "", found[1]).replace(",", ".")
    factor = 1 + random.choice([-1, 1]) * random.uniform(0.15, 0.4)
    new = f"{float(plain) * factor:.{len(plain.partition('.')[2])}f}"
    if float(new) == float(plain):
        return None
    return sentence[: found.start()] + new.replace(".", point) + sentence[found.end(1) :]


def with_another_date(told: Told, number: int, random: Generator) -> str | None:
    sentence, times = told.sentences[number], told.series[0].times
    if times is None:
        return None
    months = get_language(told.lang).months()
    other = times[random.integers(len(times))].item()
    days = (times[-1] - times[0]) / np.timedelta64(1, "D")
    if days > 3 * 365:
        pattern, new = r"(?<![\d.,])\b[12]\d{3}\b(?![.,]\d)", str(other.year)
    elif days > 90:
        pattern, new = rf"\b(?:{'|'.join(months)})\b", months[other.month - 1]
    else:
        pattern, new = rf"\b\d\d?(?=(?:er)?\s{months[other.month - 1]})", str(other.day)
    places = [found for found in re.finditer(pattern, sentence) if found[0] != new]
    if not places:
        return None
    found = places[random.integers(len(places))]
    return sentence[: found.start()] + new + sentence[found.end() :]


def with_another_direction(told: Told, number: int, random: Generator) -> str | None:
    pairs = [pair.split("/") for pair in _OPPOSITES[told.lang].split()]
    opposite = dict(pairs) | {other: one for one, other in pairs}
    sentence = told.sentences[number]
    places = list(re.finditer(rf"\b(?:{'|'.join(opposite)})\b", sentence))
    if not places:
        return None
    found = places[random.integers(len(places))]
    return sentence[: found.start()] + opposite[found[0]] + sentence[found.end() :]


ALTERATIONS = {
    "a figure": with_another_figure,
    "a date": with_another_date,
    "a direction": with_another_direction,
}


def as_written(texts: Iterable[Told]) -> Iterator[CheckedSentence]:
    return (one for told in texts for one in told.checked())


def altered(texts: Iterable[Told], what: str, random: Generator) -> Iterator[CheckedSentence]:
    """One sentence of each text, if it has something of that kind."""
    for told in texts:
        number = random.integers(len(told.sentences))
        if sentence := ALTERATIONS[what](told, number, random):
            yield told.checked([*told.sentences[:number], sentence, *told.sentences[number + 1 :]])[
                number
            ]


def shares(sentences: Iterable[CheckedSentence]) -> list[str]:
    counts = collections.Counter(one.verdict for one in sentences)
    verdicts = "supported", "contradicted", "unchecked"
    return [f"{counts.total():,}", *(f"{counts[one] / counts.total():.1%}" for one in verdicts)]


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sources", nargs="+", type=Path, help="files of series, or folders")
    parser.add_argument("--windows", type=int, default=1000)
    parser.add_argument("--tables", type=int, default=600)
    parser.add_argument("--seed", type=int, default=1, help="the grammar was written with 0")
    options = parser.parse_args()
    paths, random = files_in(options.sources), np.random.default_rng(options.seed)
    kinds = {
        "stories": told_stories(list(cut_windows(paths, options.windows, options.seed))),
        "comparisons": told_comparisons(paths, options.tables, random),
    }
    rows = []
    for kind, every in kinds.items():
        for lang in LANGUAGES:
            texts = [told for told in every if told.lang == lang]
            rows.append([kind, lang, "nothing", *shares(as_written(texts))])
            rows += [[kind, lang, one, *shares(altered(texts, one, random))] for one in ALTERATIONS]
    header = ["Texts", "Language", "Altered", "Sentences", "Supported", "Contradicted", "Unchecked"]
    print(markdown_table(header, rows))
