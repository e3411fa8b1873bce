"""Markdown tables, aligned so that they also read well in a terminal."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from truce_jax.evaluation.comparison import Seeds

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


def metrics_table(rows: Sequence[Seeds]) -> str:
    """A row a metric for one system, and else a row a system, with bootstrap intervals."""
    scores = [one.metrics for row in rows for one in row]
    keys = [key for key in COLUMNS if any(row.values(key) for row in rows)]
    names = {key: heading(key, scores) for key in keys}
    if any(row.values("step") for row in rows):
        names = {"step": "Step"} | names
    if len(scores) == 1:
        cells = [[names[key], _value(rows[0], key), _interval(rows[0], key)] for key in names]
        return markdown_table(["Metric", rows[0].name, "95% interval"], cells)
    cells = [
        [row.name, *(_value(row, key) for key in names), _interval(row, "true")] for row in rows
    ]
    table = markdown_table(["System", *names.values(), "True, 95%"], cells)
    if len(scores) == len(rows):
        return table
    return f"{table}\nA row of several seeds gives their mean ± the sample standard deviation.\n"


def data_set_tables(tables: Mapping[str, Sequence[Seeds]]) -> str:
    """A table for each data set, under its title if there are several."""
    return "\n".join(
        (f"## {_escape(title)}\n\n" if len(tables) > 1 else "") + metrics_table(rows)
        for title, rows in tables.items()
    )


def _value(row: Seeds, key: str) -> str:
    if not (values := row.values(key)):
        return MISSING
    if key == "step":  # Each seed has a best step of its own.
        return " to ".join(map(str, sorted({min(values), max(values)})))
    figures = row.spread([key])[key].values() if len(values) > 1 else values
    return " ± ".join(format(figure, COLUMNS[key][1]) for figure in figures)


def _interval(row: Seeds, key: str) -> str:
    ends = row[0].metrics["intervals"].get(key, ()) if len(row) == 1 else ()
    return " to ".join(format(end, COLUMNS[key][1]) for end in ends)


def _escape(text: str) -> str:
    """Keeps text from becoming markup. An underscore that follows a letter opens none."""
    return re.sub(r"[\\|`*<\[&]|(?<![^\W_])_", r"\\\g<0>", " ".join(text.split()))
