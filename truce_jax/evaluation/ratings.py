"""A study's key, and the scoring of the sheets that raters return."""

import dataclasses
import itertools
import json
import statistics
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from narrative.errors import InputError
from narrative.files import write_atomically
from truce_jax.data.records import csv_records
from truce_jax.data.text import read_text
from truce_jax.evaluation.studies import QUESTIONS, Item, Study
from truce_jax.storage import formats

FORMAT = 1
KEY = "key.json"
_YES_OR_NO = {"1": 1, "yes": 1, "y": 1, "true": 1, "0": 0, "no": 0, "n": 0, "false": 0}
_SCALE = {str(number): number for number in range(6)}

Answers = dict[tuple[str, str], list[int]]  # by item and question


def sheet_path(folder: Path, index: int) -> Path:
    return folder / "sheets" / f"rater_{index + 1}.csv"


def write_key(study: Study, folder: Path, most: int) -> None:
    key = {"format": FORMAT, **dataclasses.asdict(study)}
    write_atomically(folder / KEY, json.dumps(key), most=most)


def read_key(folder: Path) -> Study:
    path = folder / KEY
    if not path.is_file():
        raise InputError(f"{folder} has no {KEY}. Give the folder that `truce-eval sheets` wrote.")
    with formats.reading(
        path, "Run the same `truce-eval sheets` with a new --study to get it back."
    ):
        key = json.loads(path.read_bytes())
        formats.refuse_newer(path, key["format"], FORMAT)
        if key["kind"] not in QUESTIONS:
            raise ValueError(f"no study is of the kind {key['kind']!r}")
        items = {code: Item(**fields) for code, fields in key["items"].items()}
        return Study(kind=key["kind"], items=items, systems=key["systems"], sheets=key["sheets"])


def score_study(folder: Path) -> dict[str, Any]:
    """Each system's scores from the sheets in `folder`, with the count of answers still missing."""
    study = read_key(folder)
    answers: Answers = {}
    for index, codes in enumerate(study.sheets):
        if sheet_path(folder, index).exists():
            for code, question, value in _read_sheet(sheet_path(folder, index), study.kind, codes):
                answers.setdefault((code, question), []).append(value)
    if not answers:
        raise InputError(
            f"{folder / 'sheets'} holds no ratings. Put the filled sheets there, as CSV files "
            "under their first names."
        )
    summarise = _scales if study.kind == "narratives" else _majorities
    asked = sum(map(len, study.sheets)) * len(QUESTIONS[study.kind])
    pairs = [a == b for given in answers.values() for a, b in itertools.combinations(given, 2)]
    return {
        "format": FORMAT,
        "kind": study.kind,
        "missing": asked - sum(map(len, answers.values())),
        "agreement": statistics.fmean(pairs) if pairs else None,
        "systems": {
            name: {
                question: summarise([answers.get((code, question), []) for code in codes])
                for question in QUESTIONS[study.kind]
            }
            for name, codes in study.systems.items()
        },
    }


def _majorities(votes: list[list[int]]) -> dict[str, Any]:
    """The share of yes by majority. A tie, or an item that nobody rated, is left out."""
    decided = [2 * sum(given) > len(given) for given in votes if 2 * sum(given) != len(given)]
    share = statistics.fmean(decided) if decided else None
    return {"share": share, "decided": len(decided), "undecided": len(votes) - len(decided)}


def _scales(marks: list[list[int]]) -> dict[str, Any]:
    given = list(itertools.chain.from_iterable(marks))
    mean = statistics.fmean(given) if given else None
    return {"mean": mean, "counts": [given.count(mark) for mark in _SCALE.values()]}


def _read_sheet(path: Path, kind: str, codes: list[str]) -> Iterator[tuple[str, str, int]]:
    meanings, hint = (_SCALE, "0 to 5") if kind == "narratives" else (_YES_OR_NO, "yes or no")
    waiting, columns = set(codes), ["item", *QUESTIONS[kind]]
    no_header = f"the columns must include {', '.join(columns)}."
    for line, headings, cells in csv_records(
        read_text(path), path, set(columns).issubset, no_header
    ):
        place, row = (
            f"{path}, line {line}",
            dict(zip(headings, map(str.strip, cells), strict=False)),
        )
        code = row["item"]
        if code not in waiting:
            cause = "appears twice" if code in codes else "was not on this sheet"
            raise InputError(f"{place}: the item {code!r} {cause}. Is this the right file?")
        waiting.remove(code)
        for question in QUESTIONS[kind]:
            if answer := row[question].lower():
                if answer.removesuffix(".0") not in meanings:
                    raise InputError(f"{place}: {question} is {row[question]!r}. Write {hint}.")
                yield code, question, meanings[answer.removesuffix(".0")]
