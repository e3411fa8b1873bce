"""The levels of records, and the statuses of requests."""

import json

import pytest

from narrative import InputError, narrate, read_log
from tests.narrative_tests.text_logs.test_reading import levels, log_of, times

TIME = "2024-03-01T10:00:00"


def records(*fields):
    return log_of("\n".join(json.dumps({"time": TIME} | own) for own in fields))


def test_a_records_own_keys_outrank_nested_ones():
    payload = {"timestamp": "2020-01-01T00:00:00", "levelname": "FATAL", "message": "inner"}
    log = records({"alert": payload, "level": "info", "msg": "own"}, {"log": payload})
    assert (times(log), levels(log)) == ([TIME] * 2, ["INFO", "FATAL"])
    assert log.label_names == ("own", "inner")


def test_a_message_that_names_a_nested_record_yields_to_it():
    inner = {"error_severity": "PANIC", "message": "no disk"}
    log = records({"level": "info", "msg": "record", "record": inner})
    assert (levels(log), log.label(0)) == (["FATAL"], "no disk")


@pytest.mark.parametrize(
    ("key", "numbers", "others"),
    [
        ("severity_number", [8, 9, 16, 17, 21], {"severity_text": "X", "body": "a"}),
        ("level", [20, 30, 40, 50, 60], {"msg": "a"}),
        ("levelno", [10, 20, 30, 40, 50], {"message": "a"}),
        ("level", [7, 6, 4, 3, 2], {"short_message": "a"}),
        ("level", ["trace3", "INFO2", "WARN+1", "\x1b[31merror\x1b[0m", "FATAL4"], {"msg": "a"}),
    ],
)
def test_scales_that_a_record_shows(key, numbers, others):
    log = records(*({key: number} | others for number in numbers))
    assert (levels(log), log.warnings) == (["DEBUG", "INFO", "WARNING", "ERROR", "FATAL"], ())


@pytest.mark.parametrize(
    "line",
    [
        f'{{"time":"{TIME}","level":1,"message":"stored"}}',
        f'{{"time":"{TIME}","level":50,"message":"stored"}}',
        f'{{"time":"{TIME}","level":"grave","message":"stored","user":{{"level":"info"}}}}',
        f"{TIME} INFO up\n{TIME} INFO on\n{TIME} GRAVE stored",
    ],
)
@pytest.mark.parametrize(("lang", "said"), [("en", "unknown scale"), ("fr", "échelle")])
def test_a_scale_that_nothing_shows_is_not_guessed(line, lang, said):
    log = log_of(line)
    (story,) = narrate(log, lang=lang)
    assert set(levels(log)) == {"INFO"} and "scale is unknown" in log.warnings[0]
    assert said in story.text and "no error" not in story.text
    assert "ordinary" not in [claim.kind for claim in story.claims]


def test_a_message_that_the_journal_left_out():
    log = log_of('{"__REALTIME_TIMESTAMP":"1709910128000000","PRIORITY":"6","MESSAGE":null}')
    assert "journalctl --all" in log.warnings[0] and "is missing" in narrate(log)[0].text


@pytest.mark.parametrize("indent", [None, 2])
def test_opentelemetrys_export(indent):
    about = {"attributes": [{"key": "service.name", "value": {"stringValue": "shop"}}]}
    own = [
        {"timeUnixNano": "1709287200000000000", "severityNumber": 9, "body": {"stringValue": "up"}},
        {
            "timeUnixNano": "0",
            "observedTimeUnixNano": "1709287201000000000",
            "severityNumber": 21,
            "body": {"stringValue": "down"},
            "attributes": [{"key": "level", "value": {"intValue": "1"}}],
        },
    ]
    batch = {"resourceLogs": [{"resource": about, "scopeLogs": [{"logRecords": own}]}]}
    log = log_of(json.dumps(batch, indent=indent) + '\n{"resourceLogs":[{"reso')
    assert (levels(log), log.label_names) == (["INFO", "FATAL"], ("up", "down"))
    assert (times(log)[1], log.attributes["source"].name(1)) == (
        "2024-03-01T10:00:01+00:00",
        "shop",
    )
    assert log.messages.unread == 1


@pytest.mark.parametrize(
    ("header", "line"),
    [
        ("#Fields: date time sc-status cs-method cs-uri-stem\n", "2024-03-01 10:00:00 {} GET /a"),
        ("", "2024-03-01 10:00:00 10.0.0.4 GET /a - 443 - 192.0.2.1 curl/8 - {} 0 0 58"),
        (
            "",
            "::1, -, 03/20/2024, 7:55:20, W3SVC2, WEB, ::2, 45, 16, 32, {}, 0, GET, /a, -,",
        ),
        ("", "1709511323.901 61 192.0.2.2 TCP_MISS/{} 1390 GET http://a.org/a - DIRECT/10.0.0.9 -"),
        (
            "",
            "Mar  1 10:00:00 box haproxy[14]: 10.0.1.2:33317 [01/Mar/2024:10:00:00.655] in web/s1 "
            '10/0/30/69/109 {} 2750 - - ---- 1/1/1/1/0 0/0 {{a.org}} "GET /a HTTP/1.1"',
        ),
        (
            "",
            f'<11>1 {TIME}Z b n - - - ::1 - - [01/Mar/2024:10:00:00 +0000] "GET /a HTTP/2" {{}} 5',
        ),
        ("#Fields: time cs-method cs-uri-stem sc-status\n", "10:00:00  GET\t/a  {}"),
        (
            "#Fields: cs-username date time cs(User-Agent) cs-method cs-uri-stem sc-status\n",
            'al 2024-03-01 10:00:00 "curl 8 ""x""" GET /a {}',
        ),
        ("", f'{TIME} box haproxy[14]: ::1:7 in web/s1 0/0/3/-1/+9 {{}} +27 - - sH-- 0/0 "GET /a'),
        ("", f'{TIME}Z stdout F INFO:     10.0.0.1:5 - "GET /a HTTP/1.1" {{}} Done'),
        ("", f'{{{{"time":"{TIME}","level":"info","msg":"GET /a {{}} 12ms"}}}}'),
        ("", '[GIN] 2024/03/01 - 10:00:00 | {} |  1.2ms | 10.0.0.1 | GET      "/a"'),
        (
            "",
            f'h2 {TIME}Z b 1.0.0.1:2 1.0.0.2:8 0.0 0.1 0.0 {{}} - 34 36 "GET http://a.org/a H"',
        ),
    ],
)
def test_a_requests_status_in_any_layout(header, line):
    log = log_of(header + "\n".join(map(line.format, (200, 503, 404))), year=2024)
    assert log.label_names == ("GET /a 2xx", "GET /a 5xx", "GET /a 4xx")
    assert len(log.warnings) == header.startswith("#Fields: time")  # which gives no date
    assert levels(log) == ["INFO", "ERROR", "WARNING"]


@pytest.mark.parametrize(
    "line",
    [
        "1709511323.901 61 192.0.2.2 TCP_MISS/502 1390 PURGE http://a.org/a - DIRECT/10.0.0.9 -",
        "::1, al, 03/20/2024, 7:55:20, W3SVC2, WEB, ::2, 45, 16, 32, 502, 0, PURGE, /a, -,",
        f'{TIME} box haproxy[14]: ::1:7 in b/s 0/0/3/1/9 502 2 - - SH-- 1/1/1/1/0 0/0 "PURGE /a H"',
    ],
)
def test_a_layout_that_shows_where_the_method_is_takes_any(line):
    usual = line.replace("502", "200").replace("PURGE", "GET").replace(" al,", " -,")
    assert log_of(f"{usual}\n{usual}\n{line}").label_names == ("GET /a 2xx", "PURGE /a 5xx")


def test_a_containers_environment_does_not_give_its_lines_a_level():
    log = records({"log": "job failed\n", "stream": "stdout", "attrs": {"LOG_LEVEL": "debug"}})
    assert levels(log) == ["ERROR"]


def test_a_message_that_only_mentions_a_request_is_none():
    log = log_of(f"{TIME} INFO GET /a 503 ms\n{TIME} FATAL lost the disk in GET /a 200")
    assert levels(log) == ["INFO", "FATAL"] and "lost the disk" in log.label(1)


@pytest.mark.parametrize(
    ("names", "said"),
    [
        (
            "docker_json.log cri_json.log nested_message.jsonl otel_number.jsonl",
            "30 errors like “ledger 0 out of balance”",
        ),
        (
            "nested_key.jsonl journal_inner_level.jsonl journal_bytes.jsonl journal_null.jsonl "
            "colour_level.jsonl level_suffix.log rfc5424_framed.log nil_value.log",
            "That includes 30 errors",
        ),
        ("status_elsewhere.log squid.log syslog_access.log", "30 failed requests"),
        ("wrapped_trace.log", "That includes one error."),
        ("nested_level.jsonl", "2 fatal lines and one error"),
        ("repeated.log", "a burst of 401"),
        ("panic.log.gz resumed.log.gz cet.log.gz", "one fatal line"),
    ],
)
def test_the_shared_cases_that_are_alerts(shared_data, names, said):
    for name in names.split():
        (story,) = narrate(read_log(shared_data.parent / "cases/defaults" / name), day="last")
        assert story.severity == "alert" and said in story.text and "“-”" not in story.text, name


def test_a_status_that_changes_its_column_unseen_is_refused():
    fields = "#Fields: date time cs-uri-stem {} {}\n2024-03-01 10:00:00 /a 200 500\n".format
    with pytest.raises(InputError, match="Split the file"):
        log_of(fields("sc-status", "time-taken") + fields("time-taken", "sc-status"))


def test_a_tables_rows_without_times_are_not_passed_over():
    rows = [f"{TIME},info,job {n} ran" for n in range(30)]
    log = log_of("\n".join(["time,level,message", *rows, ",info,lost", ",fatal,down"]))
    assert (levels(log)[-1], times(log)[-1], log.messages.unread) == ("FATAL", TIME, 1)
    assert log_of(f"time,level,message\n{TIME},1,job 1\n{TIME},4,job 2").messages.doubts.all()


def test_a_record_with_no_level_only_delivers_its_message():
    log = records({"message": f"{TIME} FATAL db: down"}, {"message": "worker two FATAL: gone"})
    assert (levels(log), log.label(0)) == (["FATAL", "FATAL"], "down")


@pytest.mark.parametrize("time", ["", "soon", "2024-13-01T10:00:00", "1970-01-01T00:00:07"])
def test_a_tables_fatal_row_without_a_true_time_belongs_to_the_row_before(time):
    rows = [f"2024-03-01T10:{n:02}:00,info,job {n} ran" for n in range(30)]
    rows[20:20] = [f"{time},fatal,disk is gone", f"{time},info,job 99 ran"]
    log = log_of("\n".join(["time,level,message", *rows]))
    assert (levels(log)[20], times(log)[20], log.messages.unread) == ("FATAL", times(log)[19], 1)
    assert f"1 row (line 23) could not be read, for lack of a time: {time!r}." in log.warnings
    assert narrate(log)[0].severity == "alert"


@pytest.mark.parametrize(("header", "gap"), [("", " "), ("time,level,message\n", ",")])
@pytest.mark.parametrize(("overlap", "count"), [(None, 9), ("all", 13)])
def test_lines_that_a_file_goes_back_and_repeats(header, gap, overlap, count):
    lines = [gap.join([f"2024-03-01 10:00:0{n}", "INFO", f"job {n} ran"]) for n in range(9)]
    assert len(log_of(header + "\n".join(lines[:7] + lines[3:]), overlap=overlap)) == count


def test_rows_that_differ_in_another_column_are_no_copies():
    rows = [f"2024-03-01 10:00:0{n},info,job {n} ran,{pod}" for pod in "ab" for n in range(5)]
    assert len(log_of("\n".join(["time,level,message,pod", *rows]))) == 10


def test_several_tables_keep_their_unread_rows(tmp_path):
    for day in (1, 2):
        rows = [f"2024-03-0{day} 10:0{n},tea" for n in range(9)]
        (tmp_path / f"{day}.csv").write_text(
            "\n".join(["time,event", *rows[:4], "soon,tea", *rows[4:]])
        )
    assert len(read_log(sorted(tmp_path.iterdir())).unread) == 2
