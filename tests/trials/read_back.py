"""Checks our own stories and comparisons from their text alone, and again with one thing altered.

Stories are told of windows, cut as in `caption_quality`, at each detail and in each language.
Comparisons are of a few series from one file, or of a simulated crowd. An altered figure moves by
15% to 40%, and inwards if it bounds a range. An altered date is that of a quoted point, moved to a
year, month or day of the data that does not have its value. An altered direction is the opposite
verb. An altered sentence is read in its place in the text. A few of them are still true.
"""

import argparse
import collections
import datetime
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from narrative.data.series import Series
from narrative.language import get_language
from narrative.reading import read_series
from narrative.showing.results import Result
from narrative.writing.sentences import Level, Mark
from tests.simulators.crowds import CROWDS, NOISES, SHAPES, made_up
from tests.trials.caption_quality import cut_windows, files_in
from tests.trials.story_quality import DETAILS, LANGUAGES
from truce_jax import Captioner, CheckedSentence, check, compare
from truce_jax.evaluation.tables import markdown_table

_OPPOSITES = {
    "en": "rose/fell jumped/dropped spiked/dipped risen/fallen doubled/halved",
    "fr": "augmenté/baissé bondi/chuté progressé/reculé montée/descendue remontée/retombée",
}
_SAME = 0.005  # Values that differ by less may be written alike.
_DIGITS = {"en": r"\d[\d,]*(?:\.\d+)?", "fr": r"\d[\d\u202f]*(?:,\d+)?"}


class Told(NamedTuple):
    series: list[Series]
    lang: str
    sentences: list[str]
    marks: list[list[Mark | Level]]  # of each sentence: the figures that it quotes

    @classmethod
    def of(cls, series: Sequence[Series], result: Result) -> "Told":
        sentences = result.sentences
        marks = [
            [mark for mark in one.marks if isinstance(mark, Mark | Level)] for one in sentences
        ]
        return cls(list(series), result.lang, [one.text for one in sentences], marks)

    def outside_names(self, number: int) -> str:
        """The sentence with its series' names blanked, for they may hold years and verbs."""
        sentence = self.sentences[number]
        for name in (one.name for one in self.series if one.name.strip()):
            sentence = sentence.replace(name, "_" * len(name))
        return sentence

    def replaced(
        self, number: int, places: list[tuple[int, int, str]], random: Generator
    ) -> str | None:
        if not places:
            return None
        start, stop, new = places[random.integers(len(places))]
        return self.sentences[number][:start] + new + self.sentences[number][stop:]

    def checked(self, sentences: Sequence[str] | None = None) -> Sequence[CheckedSentence]:
        text = " ".join(sentences or self.sentences)
        return check(self.series, text, lang=self.lang).sentences


def told_stories(windows: Sequence[Series]) -> list[Told]:
    """Each window in English at normal detail, and again at one of the five other settings."""
    captioner = Captioner.load()
    stories = list(captioner.caption(windows, top=1))
    others = [pair for pair in itertools.product(DETAILS, LANGUAGES) if pair != ("normal", "en")]
    for turn, (detail, lang) in enumerate(others):
        stories += captioner.caption(windows[turn :: len(others)], detail=detail, lang=lang, top=1)
    return [Told.of([one.series], one) for one in stories]


def told_comparisons(paths: Sequence[Path], count: int, random: Generator) -> list[Told]:
    files = [[one for one in read_series(path) if np.isfinite(one.values).any()] for path in paths]
    files = [found for found in files if len(found) > 1]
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
    sentence, digits = told.outside_names(number), _DIGITS[told.lang]
    quoted = {found[0] for one in told.marks[number] if (found := re.search(digits, one.label))}
    point, places = "." if told.lang == "en" else ",", []
    for found in re.finditer(rf"(?<![\d.,:])({digits})(?<!,)(\s?%)?", sentence):
        plain = re.sub(rf"[^\d{point}]", "", found[1]).replace(",", ".")
        word, sign = (
            sentence[: found.start()].rpartition(" ")[0].rpartition(" ")[2],
            random.choice([-1, 1]),
        )
        sign = {"between": 1, "entre": 1, "and": -1, "et": -1}.get(word, sign)
        new = float(plain) * (1 + sign * random.uniform(0.15, 0.4))
        text = f"{new:.{len(plain.partition('.')[2])}f}"
        is_quoted = found[2] or (found[1] in quoted and sentence.count(found[1]) == 1)
        if is_quoted and float(text) != float(plain):
            places.append((found.start(), found.end(1), text.replace(".", point)))
    return told.replaced(number, places, random)


def with_another_date(told: Told, number: int, random: Generator) -> str | None:
    sentence, months, places = told.outside_names(number), get_language(told.lang).months(), []
    parts = {"year": r"\b[12]\d{3}\b", "month": "|".join(months), "day": r"(?<=on |le )\d\d?\b"}
    for mark in told.marks[number]:
        series = next((one for one in told.series if one.name == mark.on), told.series[0])
        date = re.search(rf"{re.escape(mark.label)} (?:in|on|en|le) [^,.]{{4,20}}", sentence)
        if isinstance(mark, Mark) and mark.label and series.times is None:
            places += _with_another_row(mark, series, sentence, random)
        if not (isinstance(mark, Mark) and mark.label and date and series.times is not None):
            continue
        own, other = np.datetime64(mark.x, "us").item(), random.choice(series.times).item()
        for part, pattern in parts.items():
            found = re.compile(pattern).search(sentence, date.start() + len(mark.label), date.end())
            if not found or found[0] != _written(own, part, months) or max(own.day, other.day) > 28:
                continue
            moved = np.datetime64(own.replace(**{part: getattr(other, part)}))
            period = f"M8[{'D' if part == 'day' else part[0].upper()}]"
            there = series.values[series.times.astype(period) == moved.astype(period)]
            if moved in series.times and not np.isclose(there, mark.y, rtol=_SAME, atol=0).any():
                places.append((*found.span(), _written(other, part, months)))
    return told.replaced(number, places, random)


def _with_another_row(
    mark: Mark, series: Series, sentence: str, random: Generator
) -> list[tuple[int, int, str]]:
    found = re.search(rf"{re.escape(mark.label)} (?:at row|à la ligne) (\d+)(?![,\s]\d)", sentence)
    row = random.integers(len(series))
    differs = abs(series.values[row] - mark.y) > _SAME * abs(mark.y or 0)
    return [(*found.span(1), str(series.time_at(row)))] if found and differs else []


def _written(time: datetime.datetime, part: str, months: Sequence[str]) -> str:
    return months[time.month - 1] if part == "month" else str(getattr(time, part))


def with_another_direction(told: Told, number: int, random: Generator) -> str | None:
    pairs = [pair.split("/") for pair in _OPPOSITES[told.lang].split()]
    opposite = dict(pairs) | {other: one for one, other in pairs}
    verbs = re.finditer(rf"\b(?:{'|'.join(opposite)})\b", told.outside_names(number))
    return told.replaced(number, [(*one.span(), opposite[one[0]]) for one in verbs], random)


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
    total = counts.total()
    parts = (f"{counts[one] / total:.1%}" if counts[one] else "none" for one in verdicts)
    return [f"{total:,}", *parts]


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sources", nargs="+", type=Path, help="files of series, or folders")
    parser.add_argument("--windows", type=int, default=1000)
    parser.add_argument("--tables", type=int, default=600)
    parser.add_argument("--seed", type=int, default=10, help="the grammar was written with others")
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
