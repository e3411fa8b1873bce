"""What raters are sent: a page to read, and a CSV sheet to fill in."""

import csv
import html
import io
from pathlib import Path

import numpy as np

from narrative.errors import InputError
from narrative.files import most_permissions, write_atomically
from narrative.showing import html as showing
from narrative.showing.charts import Curves, Line
from truce_jax.evaluation import ratings
from truce_jax.evaluation.checks import Axis
from truce_jax.evaluation.studies import QUESTIONS, Item, Study

_STYLE = """body { font: 17px/1.5 system-ui, sans-serif; max-width: 40em; margin: 2em auto;
padding: 0 1em } section { border-top: 1px solid #ccc; break-inside: avoid }
h2 { font: 14px monospace; color: var(--faint) } section p { white-space: pre-line }
figure { max-width: 480px }"""


def write_study(study: Study, folder: Path, *, axis: Axis) -> None:
    """Writes the key, which raters must not see, and their files in `folder`/sheets."""
    if (folder / ratings.KEY).exists() or any((folder / "sheets").glob("*")):
        raise InputError(
            f"{folder} already holds a study, perhaps with ratings. Choose another --study."
        )
    (folder / "sheets").mkdir(parents=True, exist_ok=True)
    most = most_permissions(str(folder / ratings.KEY), study.systems)  # named by their files
    for index, codes in enumerate(study.sheets):
        path = ratings.sheet_path(folder, index)
        write_atomically(path, _sheet(study, codes))
        write_atomically(path.with_suffix(".html"), _page(study, codes, path.name, axis), most=most)
    ratings.write_key(study, folder, most)


def _sheet(study: Study, codes: list[str]) -> str:
    """Holds no text of any system, so nothing in it can run as a spreadsheet's formula."""
    columns = [*QUESTIONS[study.kind], "comments"]
    text = io.StringIO()
    csv.writer(text).writerows([["item", *columns], *([c, *[""] * len(columns)] for c in codes)])
    return text.getvalue()


def _page(study: Study, codes: list[str], sheet: str, axis: Axis) -> str:
    answers = "a mark from 0 (none) to 5 (all)" if study.kind == "narratives" else "yes or no"
    questions = "".join(
        f"<li><b>{column}</b>: {question}</li>"
        for column, question in QUESTIONS[study.kind].items()
    )
    items = "\n".join(
        f"<section><h2>{code}</h2>{_show(study.items[code], axis)}</section>" for code in codes
    )
    return (
        '<!doctype html><html lang="en" class="truce"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width">'
        f"<title>Rating sheet</title><style>{showing.stylesheet()}{_STYLE}</style>"
        "<h1>Rating sheet</h1>"
        f"<p>For each item, write {answers} in {sheet}. Comments are optional.</p>"
        f"<ul>{questions}</ul>\n{items}\n</html>\n"
    )


def _show(item: Item, axis: Axis) -> str:
    plot = _plot(np.array(item.series, dtype=float), axis) if item.series else ""
    samples = "".join(f"<li>{html.escape(text)}</li>" for text in item.samples)
    return f"{plot}<p>{html.escape(item.text)}</p>" + (f"<ul>{samples}</ul>" if samples else "")


def _plot(series: np.ndarray, axis: Axis) -> str:
    chart = Curves(lines=[Line(np.arange(len(series)), series)], limits=axis)
    return showing.figures([chart], [], "en")
