"""`truce-check`, as a user runs it."""

import json
import subprocess
import sys

import pytest

from tests.system.afresh import afresh

SALES = "year,Sales\n2019,100\n2020,150\n2021,120\n"
RIGHT, WRONG = "Sales rose by 50% in 2020.", "Sales were 163 in 2021."
CORRECTION = "The series “Sales” was 120 in 2021."


@pytest.fixture
def check(tmp_path):
    (tmp_path / "sales.csv").write_text(SALES)

    def run(*arguments, status=0, stdin="", data="sales.csv"):
        command = [sys.executable, "-m", "truce_jax.cli.check", data, *arguments]
        done = subprocess.run(
            command, input=stdin, cwd=tmp_path, capture_output=True, encoding="utf-8"
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run


def test_the_terminal_marks_each_sentence_and_a_contradiction_exits_with_3(check):
    text = f"# Sales\n\n{RIGHT}\n- \x1b[2J**{WRONG}**"
    assert check("--text_file=-", stdin=text, status=3).stdout.splitlines() == [
        "? unchecked     Sales",
        "                It makes no claim that could be run.",
        f"✓ supported     {RIGHT}",
        f"✗ contradicted  {WRONG}",
        f"                {CORRECTION}",
        "",
        "Supported: 1. Contradicted: 1. Unchecked: 1.",
    ]


def test_json_has_a_line_for_each_sentence_and_can_be_given_back(check):
    output = check(f"--text={RIGHT} {WRONG}", "--format=json", status=3).stdout
    right, wrong = map(json.loads, output.splitlines())
    assert (right["text"], right["verdict"], right["correction"]) == (RIGHT, "supported", None)
    assert (wrong["correction"], wrong["warnings"]) == (CORRECTION, [])
    (claim,), (sentence,) = wrong["claims"], wrong["sentences"]
    assert (claim["value"], claim["verdict"], claim["found"]["value"]) == (163, "contradicted", 120)
    assert sentence["evidence"] == [{"time": claim["time"], "value": 120}]
    again = check("--claims=-", "--format=json", stdin=output, status=3).stdout
    assert json.loads(again.splitlines()[1])["claims"] == [claim]


def test_a_french_file_from_windows_as_markdown_with_the_data_piped(check, tmp_path):
    (tmp_path / "r.md").write_bytes("Sales a été de 163 en 2021.\r\n\r\n<b>".encode("cp1252"))
    done = check("--text_file=r.md", "--format=markdown", data="-", stdin=SALES, status=3)
    assert "- **✗ contredit** Sales a été de 163 en 2021.\n  - La série" in done.stdout
    assert "\\<b\\>" in done.stdout
    assert "r.md is not valid UTF-8" in done.stderr


def test_a_page_loads_no_jax(check, tmp_path):
    flags = f"--text={RIGHT}", "--format=html"
    done, imported = afresh("check", str(tmp_path / "sales.csv"), *flags)
    assert "<figure>" in done.stdout and "jax" not in imported


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        (["--text_file=-"], "```\nonly code\n```", "standard input holds no sentence"),
        (["--claims=-"], '{"kind": "value",}', "standard input: The claims are not JSON"),
        (["--text=a", "--output=sales.csv"], "", "would be overwritten"),
    ],
    ids=["no sentence", "not JSON", "overwriting"],
)
def test_bad_input_exits_with_2(check, arguments, stdin, message):
    done = check(*arguments, stdin=stdin, status=2)
    assert message in done.stderr and not done.stdout
