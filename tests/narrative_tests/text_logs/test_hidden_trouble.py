"""Trouble that a line states clearly is judged, or else the story claims no calm."""

import json

import pytest

from narrative import InputError, narrate, read_log
from narrative.reading.text_logs.spelling import first_record
from tests.narrative_tests.text_logs.test_reading import levels, log_of, times

TIME = "2024-03-01T10:00:00Z"
PLAIN = f"{TIME} INFO served page 7"
ACCESS = '10.0.0.1 - - [01/Mar/2024:10:00:00 +0000] "GET /a HTTP/1.1" 200 1'
NGINX = "2024/03/01 10:00:00 [alert] 1#1: worker process 29 exited on signal 11"


def record(**fields):
    return json.dumps({"time": TIME} | fields)


def journal(message, priority="6"):
    fields = {"__REALTIME_TIMESTAMP": "1709287200000000", "PRIORITY": priority, "MESSAGE": message}
    return json.dumps(fields)


def docker(line):
    return record(log=f"{line}\n", stream="stderr")


RECORD = record(level="info", msg="served page 7")


def among(usual, line):
    return log_of("\n".join([*[usual] * 9, line, usual]), overlap="all")


@pytest.mark.parametrize("wrapped", [str, journal, docker])
@pytest.mark.parametrize(
    ("usual", "line", "level"),
    [
        (PLAIN, "\0" * 4096 + f"{TIME} FATAL disk gone", "FATAL"),
        (PLAIN, " " * 400 + f"{TIME} FATAL disk gone", "FATAL"),
        (PLAIN, PLAIN + "\0" * 4096 + f"{TIME} ERROR disk gone", "ERROR"),
        (PLAIN, f"{PLAIN[:-5]}{TIME} [main] FATAL disk gone", "FATAL"),
        (RECORD, RECORD[:-9] + record(level="fatal", msg="disk gone"), "FATAL"),
        (RECORD, record(level="fatal", msg="disk gone")[:-4] + RECORD, "FATAL"),
        (RECORD, f"{RECORD[:-9]}{TIME} FATAL disk gone", "FATAL"),
        (PLAIN, f"{TIME} INFO can't {TIME} FATAL disk gone", "FATAL"),
        (ACCESS, ACCESS + ACCESS.replace(" 200 ", " 503 "), "ERROR"),
        (ACCESS, NGINX, "FATAL"),
        (PLAIN, NGINX, "FATAL"),
        (PLAIN, "==12==ERROR: AddressSanitizer: heap-use-after-free", "FATAL"),
        (PLAIN, f"{TIME} INFO request status=503 path=/a method=GET", "ERROR"),
        (PLAIN, f"{TIME} INFO Completed 502 Bad Gateway in 12ms", "ERROR"),
        (f"{TIME} INFO done status_code: 200", f"{TIME} INFO done status_code: 500", "ERROR"),
        (RECORD, record(level="info", msg="done", status=503), "ERROR"),
        (f"{TIME} I! [agent] up", f"{TIME} E! [agent] down", "ERROR"),
        (f"{TIME} 0 [System] [Server] on", f"{TIME} 0 [ERROR] [Server] off", "ERROR"),
    ],
)
def test_trouble_is_judged_wherever_it_is_stated(wrapped, usual, line, level):
    log = among(wrapped(usual), wrapped(line))
    assert [own for own in levels(log) if own != "INFO"] == [level]


@pytest.mark.parametrize(
    ("usual", "line"),
    [
        (PLAIN, f"{TIME} INFO child said [FATAL] disk gone"),
        (PLAIN, f"{TIME} INFO {'word ' * 500}severity=critical"),
        (PLAIN, f"{PLAIN}\n    level: error"),
        (PLAIN, f"{PLAIN}\n    status: 503"),
        (PLAIN, f'{TIME} INFO read "{TIME} [FATAL] disk gone"'),
        (RECORD, record(level="info", msg="child said [emerg] disk gone")),
        (RECORD, record(level="info", severity="CRITICAL", msg="disk gone")),
        (PLAIN, f"{PLAIN[:-5]}{TIME} fatal: disk gone"),
        (journal("up 7"), journal("worker 7 says level=error")),
    ],
)
def test_levels_that_conflict_deny_calm_and_raise_no_alarm(usual, line):
    log = among(usual, line)
    (story,) = narrate(log)
    assert set(levels(log)) == {"INFO"} and "(line 10)" in log.warnings[0]
    assert "no error" not in story.text and "Nothing stood out" not in story.text


@pytest.mark.parametrize(
    "message",
    [
        "fetched /logs?level=error&status=500",
        "sent 503 bytes with status=200",
        "Completed 500 jobs",
        "since 09:00:00 0 ERROR lines",
        f"at {TIME} state CRITICAL was cleared",
        'user searched for "FATAL: x"',
        "no ERROR was seen in errors[error]",
        "an alert was sent to the critical team",
    ],
)
def test_a_mention_is_no_trouble(message):
    log = among(PLAIN, f"{TIME} INFO {message}")
    assert (set(levels(log)), log.warnings) == ({"INFO"}, ())


@pytest.mark.parametrize("wrapped", [str, docker])
@pytest.mark.parametrize(
    "header",
    [
        "*Mar  1 10:00:00.123: ",
        "000123: Mar  1 10:00:00 UTC: ",
        "Mar  1 10:00:00 10.0.0.1 ",
        "Mar  1 10:00:00 sw1 77: Mar  1 10:00:00.123: ",
    ],
)
@pytest.mark.parametrize("code", ["%LINK-{}-UPDOWN", "%ASA-{}-106023"])
def test_ciscos_severity(wrapped, header, code):
    lines = (wrapped(f"{header}{code.format(n)}: Port 7 changed state") for n in (5, 3, 4, 2))
    assert levels(log_of("\n".join(lines))) == ["INFO", "ERROR", "WARNING", "FATAL"]


@pytest.mark.parametrize("wrapped", [str, docker])
def test_the_signs_of_redis(wrapped):
    said = ["* Ready", "# Connection with master lost.", "- 3 clients", "# Failed opening dump.rdb"]
    log = log_of("\n".join(wrapped(f"7:M 01 Mar 2024 10:00:00.123 {one}") for one in said))
    assert levels(log) == ["INFO", "WARNING", "DEBUG", "ERROR"]


@pytest.mark.parametrize("message", ["Warning: array lost", f"{TIME} WARN array lost"])
def test_a_fatal_priority_never_yields(message):
    assert levels(log_of(journal(message, "2"))) == ["FATAL"]


@pytest.mark.parametrize(
    ("ending", "expected"),
    [
        ("KeyError: 7", ["WARNING", "ERROR"]),
        (f"MemoryError\n{PLAIN}", ["WARNING", "ERROR", "INFO"]),
        (f"KeyError: 7\n{PLAIN}", ["WARNING", "INFO"]),
    ],
)
def test_a_warning_does_not_account_for_last_words(ending, expected):
    trace = f'Traceback (most recent call last):\n  File "a.py", line 1\n{ending}'
    assert levels(log_of(f"{TIME} WARNING slow\n{trace}")) == expected


@pytest.mark.parametrize(
    ("fields", "level"),
    [
        ({"time": TIME, "status": "emergency", "message": "a"}, "FATAL"),
        ({"record": {"level": {"name": "ERROR", "no": 40}, "message": "a", "time": TIME}}, "ERROR"),
        ({"timestamp": TIME, "severity": "CRITICAL", "jsonPayload": {"what": "a"}}, "FATAL"),
        (
            {"TimeCreated": "/Date(1709287200000)/", "Level": 2, "LevelDisplayName": "Error"},
            "ERROR",
        ),
        (
            {
                "time": TIME,
                "ClientRequestMethod": "GET",
                "ClientRequestURI": "/a",
                "EdgeResponseStatus": 404,
            },
            "WARNING",
        ),
    ],
)
def test_records_with_other_names(fields, level):
    log = log_of(json.dumps(fields))
    assert (levels(log), times(log)[0][:19], log.warnings) == ([level], TIME[:19], ())


def table(header, *rows):
    return log_of("\n".join([f"time,{header}", *(f"{TIME},{row}" for row in rows)]))


@pytest.mark.parametrize(
    "header", ["Severity,Description", "EntryType,Message", "Alarm level,Text"]
)
def test_a_table_is_judged_by_its_levels(header):
    assert levels(table(header, "Information,up", "Critical,gone")) == ["INFO", "FATAL"]


@pytest.mark.parametrize(
    ("rows", "told"),
    [
        (["severity,activity", "info,start", "critical,stop"], True),
        (["severity,activity", "high,start", "low,stop"], True),
        (["activity", "start", "[ERROR] stop"], True),
        (["activity", "start", "status=503"], True),
        (["level,activity", "ground,start", "first,stop"], False),
        (["status,activity", "success,start", "error,stop"], False),
    ],
)
def test_a_table_of_events_says_that_its_levels_were_not_judged(rows, told):
    assert any("not judged" in warning for warning in table(*rows).warnings) == told


@pytest.mark.parametrize(
    ("write", "number"),
    [
        (json.dumps, 1),
        (lambda records: json.dumps(records, indent=2), 7),
        (lambda records: "\n".join(json.dumps(one, indent="\t") for one in records), 6),
        (lambda records: "".join(f"\x1e{json.dumps(one)}\n" for one in records), 2),
        (lambda records: "".join(f"data: {json.dumps(one)}\n\n" for one in records), 3),
    ],
)
def test_records_read_the_same_however_they_are_parted(write, number):
    lines = [journal("up 1"), journal(list(b"disk\xff gone"), "2"), journal("ERROR down")]
    log, plain = log_of(write([*map(json.loads, lines)])), log_of("\n".join(lines))
    assert (levels(log), times(log)) == (["INFO", "FATAL", "ERROR"], times(plain))
    assert (log.label_names, log.messages.numbers[1]) == (plain.label_names, number)


def test_an_array_that_was_cut_short_says_so():
    text = json.dumps([json.loads(RECORD)] * 9, indent=2)[:-20]
    log = log_of(text, overlap="all")
    assert len(log) >= 8 and log.messages.unread_after.any()


def test_an_array_of_events_is_still_a_table():
    log = read_log(json.dumps([{"time": TIME, "event": "tea"}], indent=2).encode())
    assert (log.messages, log.label_names) == (None, ("tea",))


@pytest.mark.parametrize(
    "document", [lambda rows: {"n": 3, "rows": rows}, lambda rows: [{"rows": rows}]]
)
def test_a_document_that_holds_records_is_not_one_record(document):
    assert first_record(json.dumps(document([json.loads(RECORD)] * 3), indent=2).encode()) is None


def test_a_year_of_two_digits_that_could_come_first_or_last_is_asked_about():
    text = "17/06/09 10:00:00 INFO up\n17/06/10 10:00:00 INFO on"
    with pytest.raises(InputError, match="--date_order=ymd or --date_order=dmy"):
        log_of(text)
    assert times(log_of(text, date_order="ymd"))[0] == "2017-06-09T10:00:00"
