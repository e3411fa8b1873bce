import re
from pathlib import Path

import pytest

from launch.measure import __main__ as command


def status_of(monkeypatch, *arguments):
    monkeypatch.setattr("sys.argv", ["measure", *arguments])
    try:
        return command.main() or 0
    except SystemExit as stop:
        return stop.code


def test_without_a_name_it_lists_them_and_it_refuses_an_unknown_one(monkeypatch, capsys):
    assert status_of(monkeypatch) == 0
    listing = capsys.readouterr().out
    assert all(f"| {name} " in listing for name in command.MODULES)
    assert status_of(monkeypatch, "speeed") == 2
    assert "'speeed'" in capsys.readouterr().err


@pytest.mark.parametrize("name", command.MODULES)
def test_each_measurement_explains_its_flags(monkeypatch, capsys, name):
    assert status_of(monkeypatch, name, "--help") == 0
    assert f"usage: python -m launch.measure {name}" in capsys.readouterr().out


def test_a_measurement_prints_its_table(monkeypatch, capsys):
    assert status_of(monkeypatch, "server_troubles", "--logs=1") == 0
    assert "1 of 1" in capsys.readouterr().out


def test_the_manual_names_every_measurement_and_no_other():
    pages = (Path(__file__).parents[2] / "docs").glob("*.md")
    manual = "".join(page.read_text("utf-8") for page in pages)
    assert set(re.findall(r"launch\.measure\s([a-z_]+)", manual)) == set(command.MODULES)
