"""The tables and figures, from whichever runs have ended."""

import statistics
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from launch.experiments import paper
from launch.experiments.plan import BASELINES, DONE, PlannedRun
from narrative.files import write_atomically
from truce_jax.evaluation.predictions import read_predictions
from truce_jax.evaluation.tables import COLUMNS, MISSING, heading, markdown_table
from truce_jax.reports import paper_figures
from truce_jax.reports.evaluation_tables import words_table

_STOCK = ["stock_paper", "stock", "stock_fast", *(f"stock_{name}" for name in BASELINES)]
_SYNTH = ["synth_paper", *(f"synth_{name}" for name in BASELINES)]
_ABLATIONS = ["stock_paper", "truce_d", "no_inference", "no_keywords_paper", "no_keywords"]
_JUDGED = ("true", "true_of_others", "understood", "distinct_claims", "distinct_captions")
_ANALYSES = "eval/test/analyses.json"

_INTRODUCTION = """\
# Results

A cell is the mean over seeds ± their standard deviation, then the paper's figure in brackets.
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
            "SYNTH, all 14 classes, test split": self._scores(["synth"], "test"),
            "Direction and place, on 1,000 generated series (Table 2)": self._transfer(),
            "Each seed of `synth_paper`": self._each_seed(),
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

    def _each_seed(self) -> str:
        rows = []
        for run in self._runs.get("synth_paper", []):
            test, generated = run.read("eval/test/metrics.json"), run.read(_ANALYSES)["generated"]
            right = f"{round(test['class_accuracy'] * test['series'])} of {test['series']}"
            shares = [f"{generated[length]['class_accuracy']:.1%}" for length in ("12", "24")]
            rows.append([run.seed, right, *shares])
        return _table(["Seed", "Test split", "Generated, 12 points", "Generated, 24 points"], rows)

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
        for name in self._ended(_STOCK):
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
    ours = mean_and_spread([metrics[key] for metrics in seeds], style) if complete else MISSING
    if theirs is None:
        return ours
    return f"{ours} ({100 * theirs:g}%)" if style.endswith("%") else f"{ours} ({theirs:.2f})"


def mean_and_spread(values: Sequence[float], style: str) -> str:
    """The mean and, of several values, their sample standard deviation."""
    if not values:
        return MISSING
    mean = format(statistics.fmean(values), style)
    if len(values) == 1:
        return mean
    spread = format(statistics.stdev(values), ".1f" if style.endswith("g") else style)
    return f"{mean} ± {spread.rstrip('%')}"
