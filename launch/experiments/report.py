"""The tables and figures, from whichever runs have ended."""

import functools
import statistics
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from launch.experiments import paper
from launch.experiments.plan import BASELINES, DONE, NEURAL, PlannedRun
from launch.experiments.significance import WORST, mean_and_interval, paired
from narrative.files import write_atomically
from truce_jax.data.sources import load_corpus
from truce_jax.evaluation.judge import Panel, Verdicts
from truce_jax.evaluation.overlap import References
from truce_jax.evaluation.predictions import read_predictions
from truce_jax.evaluation.tables import COLUMNS, MISSING, heading, markdown_table
from truce_jax.reports import paper_figures
from truce_jax.reports.evaluation_tables import words_table

_OURS = ["stock", "stock_fast", "stock_steps"]
_RICH = [f"rich_{name}" for name in NEURAL]
_STOCK = ["stock_paper", *(f"stock_{name}" for name in BASELINES), *_OURS, *_RICH]
_SYNTH = ["synth_paper", *(f"synth_{name}" for name in BASELINES)]
_ABLATIONS = ["stock_paper", "truce_d", "no_inference", "no_keywords_paper", "no_keywords"]
# Each of our systems, and those that it is tested against
_PAIRS = {
    "stock_paper": [*(f"stock_{name}" for name in (*NEURAL, "rules")), *_ABLATIONS[1:4]],
    "stock": ["stock_paper", *_RICH, "stock_rules"],
    "stock_steps": ["stock"],
    "synth_paper": [f"synth_{name}" for name in (*NEURAL, "rules")],
}
_JUDGED = ("true", "true_of_others", "understood", "distinct_claims", "distinct_captions")
_ANALYSES = "eval/test/analyses.json"

_INTRODUCTION = """\
# Results

A cell is the mean over seeds ± its 95% interval, then the paper's figure in brackets.
The paper's "True" is people's verdict and ours is the judge's, its BERTScore is on roberta-large,
and its perplexity includes a KL term: compare those columns with care.
"""
_QUICK_WARNING = "\n**Quick mode: tiny models on generated data. These figures mean nothing.**\n"


class Report:
    def __init__(self, runs: Sequence[PlannedRun], output: Path) -> None:
        self._planned, self._output = runs, output
        self._runs: dict[str, list[PlannedRun]] = {}
        for run in filter(PlannedRun.is_done, runs):
            self._runs.setdefault(run.experiment.name, []).append(run)

    def write(self) -> str:
        """Writes results.md and figures/, and returns the Markdown."""
        (self._output / "figures").mkdir(parents=True, exist_ok=True)
        sections = {
            "STOCK, test split (Table 4)": self._scores(_STOCK, "test"),
            "Ablations on STOCK, test split (§6.3, B.5)": self._scores(_ABLATIONS, "test"),
            "SYNTH, six classes, test split (Table 1)": self._scores(_SYNTH, "test"),
            "Paired differences, test split": self._differences(),
            "The worst seed for each score, test split": self._worst(["stock_paper", *_OURS]),
            "SYNTH, all 14 classes, test split": self._scores(["synth"], "test"),
            "Direction and place, on 1,000 generated series (Table 2)": self._transfer(),
            "Unseen compositions, on 1,000 generated series (§5.3)": self._composition(),
            "Words by module on SYNTH (Table 3)": self._words("synth_paper", "prior"),
            "Words by module on STOCK (Table 5)": self._words("stock_paper", "inference"),
            "Coverage against correctness on STOCK (Figure 4)": self._coverage(),
            "Sample captions on SYNTH (Figure 5)": self._samples("synth", _SYNTH),
            "Sample captions on STOCK (Figure 6)": self._samples("stock", _STOCK),
            "Locate modules of `synth_paper` (Figure 7)": self._locates("synth_paper"),
            "Locate modules of `stock`": self._locates("stock"),
            "SYNTH, six classes, validation split (Table 6)": self._scores(_SYNTH, "validation"),
            "STOCK, validation split (Table 7)": self._scores(_STOCK, "validation"),
            "Training time": self._times(),
        }
        text = _INTRODUCTION + (_QUICK_WARNING if self._planned[0].quick else "")
        if (done := sum(map(len, self._runs.values()))) < len(self._planned):
            text += f"\n**Only {done} of the {len(self._planned)} runs have ended.**\n"
        text += "".join(f"\n## {title}\n\n{body}" for title, body in sections.items() if body)
        write_atomically(self._output / "results.md", text)
        return text

    def _read(self, name: str, file: str) -> list[dict[str, Any]]:
        return [run.read(file) for run in self._runs.get(name, [])]

    def _label(self, name: str) -> str:
        return self._runs[name][0].experiment.label

    def _ended(self, names: Sequence[str]) -> list[str]:
        return [name for name in names if name in self._runs]

    def _scores(self, names: Sequence[str], split: str) -> str:
        """Two tables: the judge's scores, then those against the references."""
        results = {n: self._read(n, f"eval/{split}/metrics.json") for n in self._ended(names)}
        everything = [metrics for seeds in results.values() for metrics in seeds]
        keys = [key for key in COLUMNS if any(key in metrics for metrics in everything)]
        judged = [key for key in keys if key in (*_JUDGED, "class_accuracy")]
        tables = []
        for group in filter(None, (judged, [key for key in keys if key not in judged])):
            rows = [
                [self._label(name), len(seeds)]
                + [_cell(seeds, key, paper.SCORES[split].get(name, {}).get(key)) for key in group]
                for name, seeds in results.items()
            ]
            headings = ["System", "Seeds", *(heading(key, everything) for key in group)]
            tables.append(markdown_table(headings, rows))
        return "\n".join(tables)

    def _transfer(self) -> str:
        rows = []
        for name in self._ended([*_SYNTH, "synth"]):
            seeds = [found["generated"] for found in self._read(name, _ANALYSES)]
            short, long = ([seed[length] for seed in seeds] for length in ("12", "24"))
            label = self._label(name) + (", 14 classes" if name == "synth" else "")
            rows.append(
                [
                    *(label, len(seeds), _cell(short, "class_accuracy")),
                    _cell(long, "class_accuracy", paper.TRANSFER.get(name)),
                    _cell(long, "true"),
                ]
            )
        return _table(["System", "Seeds", "12 points", "24 points", "True, 24 points"], rows)

    def _by_series(self, name: str) -> dict[str, np.ndarray]:
        """Scores [seeds, series] on the test split."""
        examples = load_corpus(self._runs[name][0].config().data).test
        panel = Panel([example.series for example in examples])
        ciders = functools.cache(References([example.captions for example in examples]).ciders)
        scores: dict[str, list[Any]] = {"true": [], "true_of_others": [], "cider": []}
        for run in self._runs[name]:
            rows = read_predictions(run.workdir / "eval/test/predictions.jsonl", examples)
            verdicts = Verdicts(panel, captions := [row.captions[0] for row in rows])
            scores["true"].append(verdicts.true)
            scores["true_of_others"].append(verdicts.true_of_others)
            scores["cider"].append([ciders(text)[n] for n, text in enumerate(captions)])
        return {key: np.array(own, float) for key, own in scores.items()}

    def _differences(self) -> str:
        by_series, rows = functools.cache(self._by_series), []
        for ours in self._ended(list(_PAIRS)):
            for theirs in self._ended(_PAIRS[ours]):
                cells = []
                for key, scores in by_series(ours).items():
                    *figures, p = paired(scores, by_series(theirs)[key])
                    mean, low, high = (
                        f"{x:+z.3f}" if key == "cider" else f"{100 * x:+z.1f}" for x in figures
                    )
                    cells.append(
                        f"{mean} ({low} to {high}), p {'< 0.001' if p < 0.001 else f'= {p:.2g}'}"
                    )
                rows.append([ours, theirs, *cells])
        return _table(
            ["System", "Less", "True, in points", "True of others, in points", "CIDEr"], rows
        )

    def _worst(self, names: Sequence[str]) -> str:
        rows = []
        for name in self._ended(names):
            seeds = self._read(name, "eval/test/metrics.json")
            cells = (
                format(pick(one[key] for one in seeds), COLUMNS[key][1])
                for key, pick in WORST.items()
            )
            rows.append([name, *cells])
        return _table(["Config", *(COLUMNS[key][0] for key in WORST)], rows)

    def _composition(self) -> str:
        rows = []
        for name in self._ended(["composition", "composition_paper"]):
            seeds = self._read(name, _ANALYSES)
            unseen = [found["composition"] for found in seeds]
            rows.append(
                [
                    *(self._label(name), len(seeds)),
                    _cell([found["generated"]["12"] for found in seeds], "class_accuracy"),
                    _cell(unseen, "program", paper.COMPOSITION, style=".1%"),
                    _cell(unseen, "caption", style=".1%"),
                ]
            )
        headings = ["Decoder", "Seeds", "Seen classes", "Unseen: program", "Unseen: its caption"]
        return _table(headings, rows)

    def _words(self, name: str, source: str) -> str:
        seeds = self._read(name, _ANALYSES)
        words = seeds[0]["words"].get(source) if seeds else None
        return words_table(words, source) if words else ""

    def _coverage(self) -> str:
        curves = {}
        for name in self._ended([name for name in _STOCK if name not in _RICH]):
            seeds = [
                found["coverage"] for found in self._read(name, _ANALYSES) if "coverage" in found
            ]
            if seeds:
                curves[self._label(name)] = list(map(_means, zip(*seeds, strict=True)))
        if not curves:
            return ""
        paper_figures.plot_coverage(curves, self._output / "figures/coverage.png")
        settings = [f"Top-p {point['top_p']:.1f}" for point in next(iter(curves.values()))]
        rows = [
            [label, *(f"{point['coverage']:.0%} / {point['true']:.0%}" for point in points)]
            for label, points in curves.items()
        ]
        table = markdown_table(["Covered / true", *settings], rows)
        return f"![Coverage against correctness](figures/coverage.png)\n\n{table}"

    def _samples(self, data: str, names: Sequence[str]) -> str:
        shown = [n for n in self._ended(names) if n.endswith((data, "paper", "conv_enc", "nbr"))]
        if not shown:
            return ""
        systems = {
            self._label(name): read_predictions(
                self._runs[name][0].workdir / "eval/test/predictions.jsonl"
            )
            for name in shown
        }
        paper_figures.plot_samples(systems, self._output / f"figures/captions_{data}.png")
        return f"![Series with their captions](figures/captions_{data}.png)\n"

    def _locates(self, name: str) -> str:
        if not (seeds := self._read(name, _ANALYSES)):
            return ""
        paper_figures.plot_locates(
            seeds[0]["locates"], self._output / f"figures/locates_{name}.png"
        )
        return f"![Locate modules](figures/locates_{name}.png)\n"

    def _times(self) -> str:
        rows = []
        for name in self._runs:
            seeds = [found for found in self._read(name, DONE) if found["training_seconds"]]
            if seeds:
                cores = " or ".join(map(str, sorted({found["cores"] for found in seeds})))
                rows.append(
                    [name, len(seeds), _cell(seeds, "training_seconds", style=".0f"), cores]
                )
        return _table(["Experiment", "Seeds", "Seconds", "Cores"], rows)


def _table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    return markdown_table(headings, rows) if rows else ""


def _means(points: Sequence[Mapping[str, float]]) -> dict[str, float]:
    return {key: round(statistics.fmean(point[key] for point in points), 6) for key in points[0]}


def _cell(
    seeds: Sequence[Mapping[str, Any]], key: str, theirs: float | None = None, *, style: str = ""
) -> str:
    """A metric that only some seeds have is left out, so that "Seeds" is true of every cell."""
    style = style or COLUMNS[key][1]
    complete = all(key in metrics for metrics in seeds)
    ours = mean_and_interval([metrics[key] for metrics in seeds], style) if complete else MISSING
    if theirs is None:
        return ours
    return f"{ours} ({100 * theirs:g}%)" if style.endswith("%") else f"{ours} ({theirs:.2f})"
