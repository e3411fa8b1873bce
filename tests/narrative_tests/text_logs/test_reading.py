import csv
import datetime
import gzip
import io
import json
import os
import re

import numpy as np
import pytest

from narrative import InputError, narrate, read_log
from narrative.data.log import Level
from narrative.reading import inspect_log
from narrative.reading.text_logs import skeletons
from tests.narrative_tests.text_logs.layouts import LAYOUTS, MESSAGE

SYSLOG = "{} web1 sshd[7]: Accepted key for root\n"


def log_of(text, **options):
    return read_log(text.encode(), **options)


def times(log):
    return [log.start_iso(row) for row in range(len(log))]


def levels(log):
    return [Level(level).name for level in log.messages.levels]


def written_on(path, text, day):
    path.write_text(text)
    seconds = datetime.datetime.fromisoformat(f"{day}T12:00").timestamp()
    os.utime(path, (seconds, seconds))
    return path


@pytest.mark.parametrize("name", LAYOUTS)
@pytest.mark.parametrize("lines", [1, 3])
def test_layouts(name, lines):
    layout, level, source = LAYOUTS[name]
    messages = [MESSAGE, "Timeout: retry 5 of the backup", "Cache was rebuilt"][:lines]
    log = log_of("\n".join(map(layout.format, messages)), year=2024, date_order=None)
    assert (len(log), log.start_iso(0)[:19], levels(log)[0]) == (
        lines,
        "2024-03-23T14:05:09",
        level,
    )
    assert log.label(0).removeprefix("<*> ") == "Disk <*> is full"
    assert (log.attributes["source"].name(0) if "source" in log.attributes else None) == source


def test_requests_are_grouped_by_method_route_and_class_of_status():
    requests = [
        *(
            "GET /api/v1/items/17?a=1 200",
            "GET /api/v1/items/90210 204",
            "GET /api/v2/items/17 200",
        ),
        *("POST /api/v1/items/17 200", "GET /api/v1/items/17 503", "GET /api/v1/items/17 404"),
    ]
    line = '10.0.0.1 - al [01/Mar/2024:00:00:44 -0500] "{} {} HTTP/1.1" {} 12 "-" "curl/8"\n'
    log = log_of("".join(line.format(*request.split()) for request in requests))
    assert [log.label(row) for row in range(6)] == [
        *["GET /api/v1/items/<*> 2xx"] * 2,
        *("GET /api/v2/items/<*> 2xx", "POST /api/v1/items/<*> 2xx"),
        *("GET /api/v1/items/<*> 5xx", "GET /api/v1/items/<*> 4xx"),
    ]
    assert levels(log)[3:] == ["INFO", "ERROR", "WARNING"]
    assert log.start_iso(0) == "2024-03-01T00:00:44-05:00"


@pytest.mark.parametrize(
    "line",
    [
        "<{code}>Mar  1 03:10:01 web1 app[1]: same words",
        '{{"time":"2024-03-01T03:10:01Z","PRIORITY":"{severity}","MESSAGE":"same words"}}',
    ],
)
def test_lines_that_differ_only_in_the_number_of_their_level(line):
    log = log_of("\n".join(line.format(code=8 + n, severity=n) for n in (6, 2, 3, 6)), year=2024)
    assert levels(log) == ["INFO", "FATAL", "ERROR", "INFO"]


def test_without_a_level_the_words_decide_and_the_log_knows_it():
    messages = [
        "job 17 failed",
        "0 errors, 0 failed",
        "rotated error.log",
        "error: no key",
    ]
    log = log_of("".join(f"Mar  1 03:10:01 web1 app[1]: {one}\n" for one in messages))
    assert levels(log) == ["ERROR", "INFO", "INFO", "ERROR"]
    assert log.messages.stated.tolist() == [False, False, False, True]


def test_the_assumed_year_is_named_and_new_year_is_crossed(tmp_path):
    days = ["Dec 31 23:59:58", "Jan  1 00:00:01", "Dec 31 23:59:59", "Jan  1 00:00:02"]
    path = written_on(tmp_path / "syslog", "".join(map(SYSLOG.format, days)), "2024-01-02")
    log = read_log(path)
    assert [time[:10] for time in times(log)] == ["2023-12-31"] * 2 + ["2024-01-01"] * 2
    assert "start in 2023 and to end in 2024" in log.warnings[0]
    given = read_log(path, year=2010)
    assert (times(given)[0][:4], times(given)[-1][:4], given.warnings) == ("2010", "2011", ())


@pytest.mark.parametrize(
    ("day", "year"), [("Jun  1", "2025"), ("Jun  9", "2024"), ("Feb 29", "2024")]
)
def test_a_line_is_never_dated_after_its_file_or_on_a_day_that_was_not(tmp_path, day, year):
    path = written_on(tmp_path / "syslog", SYSLOG.format(f"{day} 10:00:00"), "2025-06-01")
    assert times(read_log(path))[0][:4] == year


def test_rotated_files_read_as_one_in_any_order(tmp_path):
    new = written_on(tmp_path / "syslog", SYSLOG.format("Jan  2 10:00:00"), "2024-12-31")
    old = tmp_path / "syslog.2.gz"
    old.write_bytes(gzip.compress((SYSLOG.format("Dec 30 10:00:00") * 2).encode()))
    (tmp_path / "syslog.1").touch()
    for paths in ([new, tmp_path / "syslog.1", old], [old, new]):
        log = read_log(paths, year=2023)
        assert [time[:10] for time in times(log)] == ["2023-12-30", "2023-12-30", "2024-01-02"]
        assert (len(log.label_names), log.messages.numbers.tolist()) == (1, [1, 2, 1])
        assert log.messages.file_names[log.messages.files[2]] == str(new)


def test_files_that_cannot_share_a_clock_are_refused(tmp_path):
    (tmp_path / "a").write_text("2024-03-01T10:00:00Z INFO up\n")
    (tmp_path / "b").write_text("2024-03-01 11:00:00 INFO up\n")
    with pytest.raises(InputError, match="--timezone"):
        read_log([tmp_path / "a", tmp_path / "b"])
    log = read_log([tmp_path / "a", tmp_path / "b"], timezone="Europe/Paris")
    assert times(log) == ["2024-03-01T11:00:00+01:00"] * 2


def test_times_without_dates_end_on_the_day_of_the_file(tmp_path):
    text = "23:59:58.123 [main] INFO  c.s.App - up\n00:00:01.000 [main] ERROR c.s.Db - down\n"
    log = read_log(written_on(tmp_path / "app.log", text, "2024-03-01"))
    assert times(log) == ["2024-02-29T23:59:58.123000", "2024-03-01T00:00:01"]
    assert "no date" in log.warnings[0] and levels(log) == ["INFO", "ERROR"]


def test_ids_with_letters_and_a_damaged_line_in_a_long_log(monkeypatch):
    """Past a few shapes whole words are hidden, and a damaged stamp looks like a sound one."""
    monkeypatch.setattr(skeletons, "_FEW_SHAPES", -1)
    monkeypatch.setattr(skeletons, "_BLOCK", 200)
    monkeypatch.setattr(skeletons, "REMEMBERED_BYTES", 2000)
    random = np.random.default_rng(0)
    lines = [
        f"2024-03-01 10:00:00 INFO web{n % 2}: id 1{random.bytes(4).hex()} ok" for n in range(40)
    ]
    others = ["2024-03-01 1x:00:00 WARN app: late", *["2024-03-01 10:00:00 WARN app: late"] * 2]
    log = log_of("\n".join(lines + others))
    assert (len(log), log.messages.unread, log.label_names) == (42, 1, ("id <*> ok", "late"))
    assert [log.messages.line(row) for row in range(40)] == lines
    assert [log.attributes["source"].name(row) for row in (38, 39, 40)] == ["web0", "web1", "app"]


def dated(*days):
    return "".join(f"{day} 10:00:00 ERROR disk full\n" for day in days)


def test_an_order_of_dates_that_changes_the_story_is_asked_for():
    with pytest.raises(InputError, match="--date_order=mdy or --date_order=dmy"):
        log_of(dated("01/02/2024", "02/02/2024"))
    given = log_of(dated("01/02/2024", "02/02/2024"), date_order="mdy")
    assert (times(given)[0][:10], given.dates_shown) == ("2024-01-02", "whole")


@pytest.mark.parametrize(
    ("days", "first"),
    [
        (["12/02/2024", "13/02/2024"], "2024-02-12"),
        (["11/01/2024", "12/01/2024", "01/02/2024"], "2024-01-11"),  # or time would turn back
        (["17/06/30", "17/07/01"], "2017-06-30"),
        (["31/01/24", "01/02/24"], "2024-01-31"),
    ],
)
def test_an_order_that_the_dates_show_is_taken(days, first):
    log = log_of(dated(*days))
    assert (times(log)[0][:10], log.warnings, log.dates_shown) == (first, (), "whole")


def test_another_file_may_show_the_order(tmp_path):
    (tmp_path / "a").write_text(dated("01/02/2024", "02/02/2024"))
    (tmp_path / "b").write_text(dated("31/01/2024"))
    assert times(read_log([tmp_path / "a", tmp_path / "b"]))[-1][:10] == "2024-02-02"


def test_no_more_of_a_date_is_written_than_the_file_shows():
    one_day = log_of(dated("01/02/2024", "01/02/2024"))
    assert "--date_order" in one_day.warnings[0]
    assert not re.search("January|February", narrate(one_day)[0].text)
    assert "2066" not in narrate(log_of(dated("13-Mar-66")))[0].text
    assert narrate(log_of(SYSLOG.format("Mar  1 10:00:00")))[0].text.startswith("1 March\n")


def test_a_zones_name_is_used_or_asked_about():
    line = "2024-03-{} 13:40:00 {} [12] FATAL:  no space\n".format
    assert [time[-6:] for time in times(log_of(line(30, "CET") + line(31, "CEST")))] == [
        "+01:00",
        "+02:00",
    ]
    with pytest.raises(InputError, match="--timezone=Asia/Shanghai"):
        log_of(line(12, "CST"))
    assert times(log_of(line(12, "CST"), timezone="Asia/Shanghai"))[0].endswith("13:40:00+08:00")
    assert log_of(line(12, "AST") + line(13, "") * 2).start_offsets is None


@pytest.mark.parametrize("cuts", [(40, 20), (41, 21), (60, 0), (30, 29), (30, 30)])
def test_overlapping_exports_are_counted_once(tmp_path, cuts):
    lines = [f"2024-03-01 10:00:{n // 2:02} INFO app: job {n} done\n" for n in range(60)]
    parts = "".join(lines[: cuts[0]]), "".join(lines[cuts[1] :])
    for name, part in zip("ab", parts, strict=True):
        (tmp_path / name).write_text(part)
    for log in (read_log([tmp_path / "b", tmp_path / "a"]), log_of("".join(parts))):
        if cuts != (30, 29) or len(log.messages.file_names) > 1:
            assert [log.messages.line(row) + "\n" for row in range(len(log))] == lines
            assert len(log.warnings) == (cuts[0] > cuts[1])
    assert len(read_log([tmp_path / "a", tmp_path / "b"], overlap="all")) == 60 + cuts[0] - cuts[1]


def test_two_servers_that_share_some_lines_keep_them(tmp_path):
    for name in "ab":
        said = ["up", "tick", f"user {name} left", "tick", "down"]
        lines = [f"2024-03-01 10:00:0{n} INFO app: {one}\n" for n, one in enumerate(said)]
        (tmp_path / name).write_text("".join(lines))
    assert len(read_log([tmp_path / "a", tmp_path / "b"])) == 10


@pytest.mark.parametrize(
    ("crash", "level"),
    [
        ("panic: nil map\n\ngoroutine 1 [running]:\nmain.main()\n\t/app/main.go:8 +0x1d", "FATAL"),
        ('Exception in thread "main" java.lang.Error: x\n\tat a.B.c(B.java:1)', "FATAL"),
        ("Segmentation fault (core dumped)", "FATAL"),
        ("2024-13-01 10:00:00 FATAL app: no such month", "FATAL"),
        ("1970-01-01 00:00:07 FATAL app: clock was reset", "FATAL"),
        ('Traceback (most recent call last):\n  File "a.py", line 1\nKeyError: 7', "ERROR"),
        ("SEVERE: could not bind", "ERROR"),
    ],
)
def test_a_crash_belongs_to_the_moment_of_the_line_before(crash, level):
    line = "2024-03-01 10:0{}:00 INFO app: served\n".format
    log = log_of(f"{line(0)}{line(1)}{crash}\n{line(2)}")
    assert (levels(log), log.messages.unread) == (["INFO", "INFO", level, "INFO"], 0)
    assert (times(log)[2], log.messages.entry(2)) == ("2024-03-01T10:01:00", crash)


def test_traces_belong_to_the_line_before_and_other_lines_are_counted():
    first = (
        "2024-03-01 10:00:00,000 ERROR app: boom\nTraceback (most recent call last):\n"
        '  File "a.py", line 1, in <module>\nValueError: no row since 2024-02-01 09:00:00'
    )
    second = "2024-03-01 10:00:01,000 ERROR app: bang\njava.io.IOException: x\n\tat a.B.c(B.java:1)"
    rest = "2024-03-01 10:00:02,000 INFO app: ok\n#!garbage\n2024-13-01 10:00:03,000 INFO app: ok\n"
    log = log_of(f"{first}\n\n{second}\n{rest}")
    assert [log.messages.entry(0), log.messages.entry(1)] == [first, second]
    assert (log.messages.numbers.tolist(), inspect_log(log)["unread"]) == ([1, 6, 9], 2)
    assert log.warnings[0].startswith("2 lines (the first at line 10) could not be read")


def test_frames_under_headers_of_their_own_continue_the_line_before():
    head = "03-23 14:05:09.811  1702  2395 E Runtime: "
    log = log_of(f"{head}java.lang.Error: x\n{head}\tat a.B.c(B.java:1)\n{head}gone\n", year=2024)
    assert log.messages.numbers.tolist() == [1, 3]


def test_a_damaged_stamp_does_not_take_its_lookalikes_with_it():
    log = log_of("24-3-1 1x:00:00 INFO ok\n" + "2024-03-01 10:00:00 INFO ok\n" * 3)
    assert log.messages.numbers.tolist() == [2, 3, 4]


def test_bad_bytes_and_a_huge_line_lose_nothing_else():
    line = "2024-03-01 10:00:0{} WARN café: {}\n".format
    data = line(0, "été").encode() + b"\0" * 40 + line(1, "x").encode()[:-1] + b"\xff\x81\n"
    data += (line(2, "y" * 2 * skeletons.LONGEST_LINE) + line(3, "été")).encode()
    log = read_log(data)
    assert [log.label(0), log.label(3), len(log)] == ["été", "été", 4]
    assert ["line 2" in log.warnings[0], "line 3" in log.warnings[1]] == [True, True]


def test_a_json_line_that_is_cut_short_costs_only_itself():
    record = '{"time":"2024-03-01T10:00:00","level":"info","msg":"up"}\n'
    log = log_of(record + '{"ti\npanic: oops\n' + record)
    assert (levels(log), log.messages.unread) == (["INFO", "FATAL", "INFO"], 1)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: io.BytesIO(gzip.compress(text.encode())),
        lambda text: "".join(reversed(text.splitlines(keepends=True))).encode(),
    ],
)
def test_ways_to_save_the_same_log(change):
    text = "2024-03-01 10:00:00 INFO app: up\n2024-03-01 10:00:01 ERROR app: down\n"
    log = read_log(change(text))
    assert ([log.label(0), log.label(1)], levels(log)) == (["up", "down"], ["INFO", "ERROR"])


def test_a_tables_messages_are_grouped_and_keep_their_levels():
    rows = [
        f'2024-03-01 10:00:0{n},{level},"job {n}, done"'
        for n, level in enumerate(["info", "ERROR"])
    ]
    log = log_of("\n".join(["time,level,message", *rows]))
    assert (log.label_names, levels(log)) == (("job <*>, done",), ["INFO", "ERROR"])
    assert (log.messages.numbers.tolist(), log.messages.message(1)) == ([2, 3], "job 1, done")


def test_a_table_of_cases_keeps_them_and_gains_templates():
    log = log_of("time,case,message\n2024-03-01 10:00,A,paid 5\n2024-03-01 11:00,B,paid 70")
    assert (log.label_names, log.subject_names, log.messages) == (("paid <*>",), ("A", "B"), None)


@pytest.mark.parametrize(
    "text",
    [
        "time,message\n2024-03-01 10:00,tea\n2024-03-01 11:00,nap",
        "2024-03-01 10:00:00 M003 ON\n2024-03-01 10:05:00 M003 OFF",
        '[{"time":"2024-03-01T10:00:00","level":2,"event":"tea"}]',
        '<log><trace><event><string key="concept:name" value="Fix bug 7 now"/>'
        '<date key="time:timestamp" value="2024-03-01T10:00:00"/></event></trace></log>',
    ],
)
def test_other_logs_are_not_taken_for_a_servers(text):
    assert log_of(text).messages is None


def test_inspect_lists_templates_with_counts_and_an_example(shared_data):
    path = shared_data.parent / "cases/logs/ids.jsonl"
    records = [json.loads(line) for line in path.read_text().splitlines()]
    found = inspect_log(read_log(path))["templates"]
    assert [(one["template"], one["count"]) for one in found] == [
        ("request <*> completed", 240),
        ("db timeout after <*>", 60),
        ("out of memory", 1),
    ]
    assert all(json.loads(one["example"]) == records[one["line"] - 1] for one in found)


def test_zookeeper_agrees_with_loghubs_own_table(shared_data):
    with open(shared_data / "events/loghub_Zookeeper_2k.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    log = read_log(shared_data / "raw_logs/Zookeeper.log.gz")
    rows = [rows[number - 1] for number in log.messages.numbers]
    stamps = [f"{row['Date']}T{row['Time']}".replace(",", ".") for row in rows]
    assert len(rows) == 2000 and (np.array(stamps, "datetime64[us]") == log.starts).all()
    assert [row["Level"][:4] for row in rows] == [level[:4] for level in levels(log)]
    assert [row["Content"].strip() for row in rows] == [
        log.messages.message(row).strip() for row in range(len(log))
    ]
