import json

import pytest

from tests.system import forked
from truce_jax.data.generator import generate

RISE = [5, 6, 5, 5, 4, 5, 6, 5, 5, 20, 35, 50]
SMALL = ["--config.data.sources=generated", "--config.data.generated_count=140"]


def call(binary, *arguments, status=0):
    done = forked.run(binary, *arguments, status=status)
    return done.stderr if status else done.stdout


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


def write(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@pytest.fixture(scope="module")
def workdir(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rules")
    call("train", "--config=rules", f"--workdir={folder}", *SMALL)
    return folder


def test_a_run_and_its_predictions_file_score_the_same(workdir):
    assert "| BLEU-4 " in call("evaluate", f"--workdir={workdir}", "--split=validation")
    folder = workdir / "eval/validation"
    predictions = lines((folder / "predictions.jsonl").read_text())
    assert [(row["id"], row["series"]) for row in predictions] == [
        (example.id, example.series.tolist()) for example in generate(140)[112:126]
    ]
    flags = [f"--data={workdir / 'config.json'}", "--split=validation", "--format=json"]
    (scored,) = lines(call("evaluate", f"--predictions={folder / 'predictions.jsonl'}", *flags))
    stored = json.loads((folder / "metrics.json").read_text())
    assert scored | {"split": "validation"} == stored | {"name": scored["name"]}
    assert stored["true"] > 0.9 > 0.5 > stored["true_of_others"]


def test_analyse_writes_tables_and_a_figure(workdir):
    assert "| 24 points | 1000 " in call("evaluate", "analyse", f"--workdir={workdir}")
    assert (workdir / "eval/test/captions.png").read_bytes().startswith(b"\x89PNG")


def test_any_systems_file_is_judged_on_its_axis(tmp_path):
    captions = ["Rises at the end.", "falls at the end", "lovely", "climbs late"]
    records = [{"series": [value / 1000 for value in RISE], "caption": text} for text in captions]
    flag = f"--predictions={write(tmp_path / 'p.jsonl', records)}"
    assert "--axis=own" in call("evaluate", flag, status=2)
    (scores,) = lines(call("evaluate", flag, "--axis=own", "--format=json"))
    assert (scores["understood"], scores["true"], scores["distinct_claims"]) == (0.75, 0.5, 2)
    assert "bleu4" not in scores


def test_words_and_calibration_of_a_users_file(tmp_path):
    records = [
        {"series": [n, *RISE], "captions": ["it climbs late", "it soars"]} for n in range(20)
    ]
    flags = [f"--data={write(tmp_path / 'own.jsonl', records)}", "--format=json"]
    words = lines(call("evaluate", "words", "--top=2", *flags))
    assert words == [{"word": "climbs", "captions": 16}, {"word": "late", "captions": 16}]
    overall = lines(call("evaluate", "calibration", *flags))[0]
    assert (overall["pattern"], overall["captions"], overall["share"]) == ("all", 32, 1.0)


def test_sheets_go_out_and_come_back(tmp_path):
    file = write(tmp_path / "p.jsonl", [{"series": RISE, "caption": "rises"}])
    study = f"--study={tmp_path / 'study'}"
    call("evaluate", "sheets", "correctness", file, study, "--raters=1")
    assert "holds no ratings" in call("evaluate", "ratings", study, status=2)
    sheet = tmp_path / "study/sheets/rater_1.csv"
    sheet.write_text(sheet.read_text().replace(",,", ",yes,"))
    assert "| 100.0% " in call("evaluate", "ratings", study)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Give --workdir=DIR or --predictions=FILE"),
        (["runs/a"], "runs/a: this is not a command"),
        (["--workdir=nowhere"], "nowhere: this is not a work directory"),
        (["--predictions=nowhere"], "nowhere: cannot be read: No such file"),
        (["words", "--workdir=a"], "--workdir has no use in `truce-eval words`"),
        (["sheets", "p.jsonl"], "correctness|coverage|narratives"),
    ],
)
def test_bad_use_gets_a_message(arguments, message):
    assert message in call("evaluate", *arguments, status=2)
