"""Markdown tables, aligned so that they also read well in a terminal."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

MISSING = "–"

# A metric's key, with its heading and format.
COLUMNS = {
    "true": ("True", ".1%"),
    "true_of_others": ("True of others", ".1%"),
    "understood": ("Understood", ".1%"),
    "distinct_claims": ("Claims", ".3g"),
    "distinct_captions": ("Captions", ".4g"),
    "class_accuracy": ("Class", ".1%"),
    "perplexity": ("PPL", ".2f"),
    "bleu3": ("BLEU-3", ".3f"),
    "bleu4": ("BLEU-4", ".3f"),
    "cider": ("CIDEr", ".3f"),
    "rouge_l": ("ROUGE-L", ".3f"),
    "meteor": ("METEOR", ".3f"),
    "bertscore": ("BERTScore", ".3f"),
}


def markdown_table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    cells = [[_escape(str(cell)) for cell in row] for row in (headings, *rows)]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "".join(f"| {' | '.join(map(str.ljust, row, widths))} |\n" for row in cells)


def heading(key: str, results: Sequence[Mapping[str, Any]]) -> str:
    """A metric's heading; BERTScore's names its model."""
    if key != "bertscore":
        return COLUMNS[key][0]
    models = sorted({metrics["bertscore_model"] for metrics in results if key in metrics})
    return f"BERTScore ({', '.join(models)})"


def metrics_table(results: Sequence[tuple[str, Mapping[str, Any]]]) -> str:
    """A row a metric for one system, and a row a system for several, with bootstrap intervals."""
    scores = [metrics for _, metrics in results]
    keys = [key for key in COLUMNS if any(metrics.get(key) is not None for metrics in scores)]
    if len(results) == 1:
        rows = [
            [heading(key, scores), _value(scores[0], key), _interval(scores[0], key)]
            for key in keys
        ]
        return markdown_table(["Metric", results[0][0], "95% interval"], rows)
    rows = [
        [name, *(_value(metrics, key) for key in keys), _interval(metrics, "true")]
        for name, metrics in results
    ]
    return markdown_table(["System", *(heading(key, scores) for key in keys), "True, 95%"], rows)


def _value(metrics: Mapping[str, Any], key: str) -> str:
    return MISSING if metrics.get(key) is None else format(metrics[key], COLUMNS[key][1])


def _interval(metrics: Mapping[str, Any], key: str) -> str:
    return " to ".join(format(end, COLUMNS[key][1]) for end in metrics["intervals"].get(key, ()))


def _escape(text: str) -> str:
    """Keeps text from becoming markup. An underscore inside a word never is."""
    return re.sub(r"[\\|`*<\[&]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))
