import collections
import json

import pytest

from narrative.errors import InputError
from truce_jax.evaluation.predictions import write_json_lines
from truce_jax.evaluation.ratings import read_key, score_study, sheet_path
from truce_jax.evaluation.studies import QUESTIONS, design
from truce_jax.reports.rating_sheets import write_study


@pytest.fixture
def folder(tmp_path):
    """A study of two systems, which agree on the first of three series."""
    said = {"alpha": ["Rises.", "falls", "=1+<b>"], "beta": ["rises", "dips", "peaks"]}
    for name, captions in said.items():
        rows = [{"series": [n, 50, None, 9], "caption": text} for n, text in enumerate(captions)]
        write_json_lines(tmp_path / name, rows)
    study = design("correctness", [tmp_path / name for name in said])
    write_study(study, tmp_path / "study", axis=(0, 100))
    return tmp_path / "study"


def fill(folder, rater, answer, delimiter=",", encoding="utf-8"):
    study = read_key(folder)
    rows = [["item", *QUESTIONS[study.kind], "comments"]]
    rows += [[code, *answer(study.items[code]), "déjà vu"] for code in study.sheets[rater]]
    text = "\r\n".join(delimiter.join(row) for row in rows)
    sheet_path(folder, rater).write_bytes(text.encode(encoding))


def test_sheets_are_blind_and_show_a_shared_output_once(folder):
    study = read_key(folder)
    assert [sorted(sheet) for sheet in study.sheets] == [sorted(study.items)] * 3
    assert len(study.items) == 5
    assert len(set(map(tuple, study.sheets))) > 1
    for path in (folder / "sheets").iterdir():
        assert not any(word in path.read_text() for word in ("alpha", "beta", "Rises", "nan"))
    assert sheet_path(folder, 0).with_suffix(".html").read_text().count('<path class="line"') == 5


def test_the_majority_decides_however_the_sheets_were_saved(folder):
    fill(
        folder, 0, lambda item: ["Yes" if item.text in ("rises", "falls") else "no"], ";", "cp1252"
    )
    fill(folder, 1, lambda item: ["1" if item.text != "dips" else "0"], "\t", "utf-16")
    fill(folder, 2, lambda item: [{"peaks": "", "falls": "n"}.get(item.text, "TRUE")])
    results = score_study(folder)
    assert [scores["true"] for scores in results["systems"].values()] == [
        {"share": 1.0, "decided": 3, "undecided": 0},
        {"share": 0.5, "decided": 2, "undecided": 1},
    ]
    assert (results["missing"], results["agreement"]) == (1, 6 / 13)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("item,true\n{0},maybe", "line 2: true is 'maybe'. Write yes or no"),
        ("item,true\n{0},1\n{0},0", "line 3: .* appears twice"),
        ("item,true\nsffff_1,1", "was not on this sheet"),
        ("item,truth\n{0},1", "columns must include item, true"),
        ('item,true,comments\n{0},1,"open\n{1},1,', "Save it again as CSV"),
        ("item,true\n{0},", "holds no ratings"),
    ],
)
def test_bad_sheets_are_refused(folder, rows, message):
    sheet_path(folder, 0).write_text(rows.format(*read_key(folder).items))
    with pytest.raises(InputError, match=message):
        score_study(folder)


def test_a_study_is_never_overwritten_and_a_newer_key_is_refused(folder):
    with pytest.raises(InputError, match="already holds a study"):
        write_study(read_key(folder), folder, axis=None)
    (folder / "key.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(InputError, match="newer version"):
        score_study(folder)


def test_narratives_are_dealt_as_in_the_paper(tmp_path):
    write_json_lines(tmp_path / "days", [{"text": f"<script>{day}"} for day in range(32)])
    study = design("narratives", [tmp_path / "days"])
    assert len(study.sheets) == 13
    assert {len(set(sheet)) for sheet in study.sheets} == {4, 5}
    assert set(collections.Counter(c for sheet in study.sheets for c in sheet).values()) == {2}

    folder = tmp_path / "study"
    write_study(study, folder, axis=None)
    assert "<script>" not in sheet_path(folder, 0).with_suffix(".html").read_text()
    fill(folder, 0, lambda item: "012345")
    fill(folder, 1, lambda item: "555555")
    (scores,) = score_study(folder)["systems"].values()
    assert scores["flow"] == {"mean": 4.0, "counts": [0, 0, 0, 5, 0, 5]}


def test_coverage_has_an_item_for_each_reference(tmp_path):
    line = {"references": ["Rises", "", "dips"], "samples": ["up", "down", "up"]}
    write_json_lines(tmp_path / "samples", [line])
    items = design("coverage", [tmp_path / "samples"]).items.values()
    assert [(item.text, item.samples) for item in items] == [
        ("rises", ("down", "up")),
        ("dips", ("down", "up")),
    ]


def test_a_study_of_a_private_file_is_private(tmp_path):
    write_json_lines(tmp_path / "days", [{"text": "She slept."}])
    (tmp_path / "days").chmod(0o600)
    write_study(design("narratives", [tmp_path / "days"]), tmp_path / "study", axis=None)
    quoting = [p for p in (tmp_path / "study").rglob("*.*") if "She slept." in p.read_text()]
    assert len(quoting) == 3 and not any(path.stat().st_mode & 0o077 for path in quoting)
