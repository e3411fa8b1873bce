import json
import re

import pytest

from tests.system import forked

TABLE = "date,up,down,none\n" + "".join(
    f"2024-03-{day:02},{day * 1.5},{100 - day},\n" for day in range(24, 0, -1)
)


def caption(*arguments, table=TABLE, status=0):
    return forked.run("caption", *arguments, stdin=table, status=status)


def test_text_tells_each_column():
    blocks = caption("-", "--top=3").stdout.split("\n\n")
    assert blocks[0].startswith(
        "The series “up” rose 24-fold, from 1.5 on 1 March 2024 to 36 on 24 March, ending at its "
        "highest value.\n"
        "  - increases throughout ("
    )
    assert "fell steadily by 23%" in blocks[1]


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_captions_are_printed_only_when_asked_for(format):
    assert "increases throughout" not in caption("-", f"--format={format}").stdout
    assert "increases throughout" in caption("-", f"--format={format}", "--top=1").stdout


def test_json_windows_in_french():
    done = caption("-", "--column=down", "--window=12", "--lang=fr", "--format=json", "--name=Eau")
    _, second = map(json.loads, done.stdout.splitlines())
    (told,) = second["captions"]
    assert 0.8 < told.pop("truth") <= 1
    assert [claim["kind"] for claim in told.pop("claims")] == ["pattern"]
    assert told == {
        "text": "baisse sur toute la période",
        "pattern": "decrease",
        "locate": "throughout",
        "evidence": [{"time": "2024-03-13", "value": 87}, {"time": "2024-03-24", "value": 76}],
    }
    assert (second["name"], second["start"], second["end"]) == ("Eau", "2024-03-13", "2024-03-24")


def test_an_axis_flattens_and_warns_when_it_is_too_short(tmp_path):
    done = caption(
        "-", "--axis=50,1000", "--top=1", "--format=markdown", f"--output={tmp_path / 'out.md'}"
    )
    assert not done.stdout and "'up' goes beyond --axis" in done.stderr
    assert (tmp_path / "out.md").read_text("utf-8").count("- stays flat throughout") == 2


def test_detail_unit_and_calendar_windows():
    done = caption(
        "-", "--column=up", "--window=week", "--detail=brief", "--unit=%", "--format=json"
    )
    weeks = list(map(json.loads, done.stdout.splitlines()))
    assert [week["start"][-2:] for week in weeks] == ["01", "04", "11", "18"]
    assert "by 9 percentage points, from 6% on 4 March" in weeks[1]["sentences"][0]["text"]


def test_a_comparison_is_one_line_and_opens_a_page():
    (line,) = map(json.loads, caption("-", "--compare", "--format=json").stdout.splitlines())
    assert {"up", "down"} == {name for fact in line["facts"] for name in fact["names"]}
    page = caption("-", "--format=html").stdout
    read = re.sub("<[^>]*>", "", page)  # The names are links.
    assert read.index(line["facts"][0]["text"]) < read.index("rose 24-fold")


def test_inspect():
    found = json.loads(caption("-", "--inspect", "--column=up").stdout)
    assert found["points"] == 24 and found["first"] == {"time": "2024-03-01", "value": 1.5}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Give one file"),
        (["absent.csv"], "absent.csv"),
        (["-", "--axis=9,1"], "the lower first"),
        (["-", "--name=x"], "--column"),
        (["-", "--compare", "--window=week"], "--window does not apply"),
        (["-", "--top=0"], "at least 1"),
        (["-", "--workdir=absent"], "absent"),
    ],
)
def test_bad_input_gets_a_message(arguments, message):
    assert message in caption(*arguments, status=2).stderr


def test_the_input_is_never_overwritten(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text(TABLE)
    assert "is an input" in caption(path, f"--output={path}", status=2).stderr
    assert path.read_text() == TABLE
