"""The agents' tools: what they may read, what they keep, and how their answers fit."""

import dataclasses
import json
import os
import random
import re

import pytest

import narrative
from narrative.reading.values.options import Options
from truce_jax.serving import folders as kept
from truce_jax.serving import tools
from truce_jax.serving.answers import Found, Told, fitted
from truce_jax.serving.folders import Folders
from truce_jax.serving.server import called, for_agents
from truce_jax.transactions import opening

SALES = "month,sales\n2024-01,10\n2024-02,20\n2024-03,40\n"


@pytest.fixture
def root(tmp_path):
    (root := tmp_path / "served").mkdir()
    (root / "sales.csv").write_text(SALES)
    return root


@pytest.fixture
def ask(root):
    folders = Folders([str(root)])

    def ask(tool, **arguments):
        result = called(folders, tool, arguments)
        assert len(json.dumps(result.model_dump(mode="json"))) <= 8000
        return result.content[0].text if result.is_error else result.structured_content

    return ask


def pages(ask, tool, **arguments):
    found = [ask(tool, **arguments)]
    while found[-1]["left_out"]:
        offset = int(re.search(r"offset=(\d+)", found[-1]["more"])[1])
        found.append(ask(tool, **arguments, offset=offset))
    return found


def test_no_path_leaves_the_folders(root, tmp_path, ask):
    (outside := tmp_path / "served-not").mkdir()
    (outside / "own.csv").write_text(SALES)
    (root / "link.csv").symlink_to(outside / "own.csv")
    (root / "door").symlink_to(outside)
    (root / "loop").symlink_to("loop")
    (root / ".env").write_text(SALES)
    (root / "shown.csv").symlink_to(".env")
    (root / "alias.csv").symlink_to("sales.csv")
    os.mkfifo(root / "pipe")
    names = ["../served-not/own.csv", str(outside / "own.csv"), "link.csv", "door/own.csv", "door"]
    names += [
        "loop/../link.csv",
        ".env",
        "shown.csv",
        "pipe",
        "*.csv",
        "-",
        "..",
        "a\0",
        "a" * 9000,
    ]
    for name in names:
        refusals = [ask(tool, path=name) for tool in tools.TOOLS if tool != "check"]
        refusals.append(ask("check", path=name, text="Sales rose."))
        refusals.append(ask("incidents", path="sales.csv", more_paths=[name]))
        refusals.append(ask("describe", path="sales.csv", domain=name))
        assert all("that may be read" in one for one in refusals), name
    assert {one["path"] for one in ask("inspect", path=".")["items"]} == {"sales.csv", "alias.csv"}
    assert ask("describe", path="alias.csv") == ask("describe", path=str(root / "sales.csv"))
    assert "is a folder" in ask("describe", path=".")


def test_a_name_in_two_folders_is_not_guessed(root, tmp_path):
    (other := tmp_path / "other").mkdir()
    (other / "sales.csv").write_text(SALES)
    with pytest.raises(narrative.InputError, match="in several folders"):
        Folders([str(root), str(other)]).file("sales.csv")


def test_a_change_is_noticed_even_with_the_same_size_and_time(root, ask):
    file = root / "sales.csv"
    assert ask("report", path="sales.csv")["items"][0]["value"] == 40
    assert "40" in ask("describe", path="sales.csv")["items"][0]["text"]
    before = file.stat()
    while file.stat().st_ctime_ns == before.st_ctime_ns:
        file.write_text(SALES.replace("40", "50"))
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert ask("report", path="sales.csv")["items"][0]["value"] == 50
    assert "50" in ask("describe", path="sales.csv")["items"][0]["text"]


@pytest.mark.parametrize(("limit", "most"), [("MOST_READINGS", 4), ("MOST_BYTES", len(SALES))])
def test_only_the_latest_readings_are_kept(root, monkeypatch, limit, most):
    monkeypatch.setattr(kept, limit, most)
    folders, read = Folders([str(root)]), []

    def reader(content):
        read.append(content.name)

    for name in "abc":
        (root / name).write_text(SALES)
    for name in "aabbcca":
        folders.read(reader, [folders.file(name)])
    assert "".join(read) == "abca"


def test_inline_data_is_never_taken_for_earlier_data(root, ask):
    (root / "old.log").write_text("2024-03-01 08:00:00 INFO started\n")
    for count in (2, 3):
        data = "".join(f"2024-03-02 08:00:0{n} INFO served {n}\n" for n in range(count))
        assert f"{count + 1} lines" in ask("overview", data=data, more_paths=["old.log"])["summary"]


def test_a_log_without_years_goes_by_when_its_file_was_written(root, ask):
    (root / "syslog").write_text("".join(f"Mar  {n} 08:00:00 web cron[7]: ran\n" for n in (1, 2)))
    os.utime(root / "syslog", (1.56e9, 1.56e9))  # in June 2019
    assert ask("inspect", path="syslog")["items"][0]["first"] == "2019-03-01T08:00:00"


def test_a_large_table_is_summed_where_it_lies(root, ask, monkeypatch):
    monkeypatch.setitem(opening.LARGE_BYTES, "csv", 1)
    monkeypatch.setattr(kept, "read_bytes", None)
    (root / "[s]ales.csv").write_text("day,sales\n2024-01-01,1\n2024-01-02,7\n")
    assert ask("report", path="[s]ales.csv")["items"][0]["value"] == 7


def test_secrets_stay_masked_in_answers_warnings_and_errors(root, ask):
    lines = (f"2024-03-01 08:00:{n:02} ERROR login password=hunter22\n" for n in range(30))
    (root / "app.log").write_text("".join(lines))
    (root / "settings").write_text("DB_PASSWORD=hunter22\nurl = postgres://app:hunter22@db/x\n")
    (root / "cards.csv").write_text("year,cvv,sales\n2020,737,1\n2021,738,2\n2022,123,4\n")
    said = [
        ask(tool, path=path, **{"text": "It rose."} if tool == "check" else {})
        for tool in tools.TOOLS
        for path in ("app.log", "settings", "cards.csv")
    ]
    said.append(ask("overview", path="app.log", domain="settings"))
    assert "password=***" in str(said) and "look secret" in str(said)
    assert not re.search("hunter22|737|reveal|--[a-z]|truce-", str(said).replace(str(root), ""))
    assert "reveal: Extra inputs are not permitted" in ask("inspect", path="app.log", reveal=True)


def test_a_log_given_to_a_tool_for_numbers_is_pointed_elsewhere(ask):
    data = "".join(f"2024-03-{n:02} 08:00:00 INFO request took {n} ms\n" for n in range(1, 30))
    assert "server's log" in ask("check", data=data, text="It rose.")["warnings"][0]
    assert "server's log" in ask("compare", data=data)


def test_a_crash_shows_nothing_of_the_data(ask, monkeypatch, capsys):
    monkeypatch.setattr(tools, "read_series", lambda content: int(content))
    assert "ValueError" in (said := ask("compare", path="sales.csv"))
    assert "month,sales" not in said + capsys.readouterr().err


def test_every_option_for_reading_is_an_argument_but_reveal():
    names = {one.name for one in dataclasses.fields(Options)}
    assert names - tools.Describe.model_fields.keys() == {"reveal"}


def test_the_arguments_that_an_error_names_mend_the_call(ask):
    data = "date,visits\n01/01/2024,5\n02/01/2024,6\n03/02/2024,9\n"
    name, value = re.search(r'(\w+)=("\w+")', ask("describe", data=data)).groups()
    assert (
        "3 February" in ask("describe", data=data, **{name: json.loads(value)})["items"][0]["text"]
    )


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Pass --missing=-99.5 or --header_line=4.", 'Pass missing="-99.5" or header_line=4.'),
        ("Pass --time_column='a b' or --delimiter=;", 'Pass time_column="a b" or delimiter=";"'),
        (
            "The log's line is 'x --day=1'. Add --metric.",
            "The log's line is 'x --day=1'. Add metric=true.",
        ),
        ("Export with journalctl --all", "Export with journalctl --all"),
    ],
)
def test_flags_become_arguments(message, expected):
    assert for_agents(message) == expected


def test_pages_fit_and_hold_every_item_and_warning_once():
    rng = random.Random(0)
    for _ in range(30):
        sizes = [rng.choice([1, 80, 900, 20_000]) for _ in range(rng.randrange(12))]
        items = [
            Told(title=str(n), text=rng.choice('a"é語') * size) for n, size in enumerate(sizes)
        ]
        warnings = [f"{n} " + "w" * rng.choice([5, 5000]) for n in range(rng.randrange(9))]

        def ask(_, offset=0, found=Found("", items, warnings)):  # noqa: B008
            result = fitted(found, offset)
            assert len(json.dumps(result.model_dump(mode="json"))) <= 8000
            return result.structured_content

        found = pages(ask, None)
        shown = [one for page in found for one in page["items"]]
        assert [one["title"] for one in shown] == [one.title for one in items]
        for one, item in zip(shown, items, strict=True):
            assert one["text"] == item.text or "characters left out" in one["text"]
        warned = {one.split()[0] for page in found for one in page["warnings"]}
        assert len(warned) == len(warnings)
        later = sum(len(page["items"]) + len(page["warnings"][3:]) for page in found[1:])
        assert found[0]["left_out"] == later


def test_a_real_logs_incidents_are_the_librarys_with_the_gravest_first(shared_data):
    folders = Folders([str(shared_data / "raw_logs")])

    def ask(tool, **arguments):
        return called(folders, tool, arguments).structured_content

    items = [one for page in pages(ask, "incidents", path="Linux.log.gz") for one in page["items"]]
    told = narrative.incidents(narrative.read_log(shared_data / "raw_logs/Linux.log.gz"))
    assert sorted(one["text"] for one in items) == sorted("\n".join(one.paragraphs) for one in told)
    severities = [one["severity"] for one in items]
    assert severities == sorted(severities) and {*severities} == {"alert", "note"}
