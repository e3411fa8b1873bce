"""A wrapped log reads as the bare one, and no wrapper hides a fatal line."""

import datetime
import json
import re

import numpy as np
import pytest

from narrative import narrate, read_log
from tests.narrative_tests.text_logs.layouts import LAYOUTS
from tests.narrative_tests.text_logs.test_reading import levels, log_of, times

START = datetime.datetime(2024, 3, 23, 14, 5, 9, tzinfo=datetime.UTC)
WIDEST = 50  # Runtimes split a line at 16 KB, and these split it here.


def iso(time):
    return f"{time:%Y-%m-%dT%H:%M:%S}Z"


def pieces(line):
    cuts = range(0, max(len(line), 1), WIDEST)
    return [(line[cut : cut + WIDEST], cut == cuts[-1]) for cut in cuts]


def docker(time, line):
    return [
        json.dumps({"log": piece + "\n" * last, "stream": "stderr", "time": iso(time)})
        for piece, last in pieces(line)
    ]


def cri(time, line):
    return [f"{iso(time)} stdout {'PF'[last]} {piece}" for piece, last in pieces(line)]


def journal(time, line, **fields):
    stamp = {"__REALTIME_TIMESTAMP": f"{time.timestamp():.0f}000000", "PRIORITY": "6"}
    return [json.dumps(stamp | {"MESSAGE": line} | fields)]


WRAPPERS = {
    "docker": docker,
    "cri": cri,
    "journal": journal,
    "journal bytes": lambda time, line: journal(time, list(line.encode())),
    "journal stderr": lambda time, line: journal(time, line, PRIORITY="3", CONTAINER_NAME="web"),
    "rsyslog": lambda time, line: [f"{iso(time)} box app[7]: {line}".replace("\t", "#011")],
    "rfc3164": lambda time, line: [f"<14>{time:%b %e %H:%M:%S} box app[7]: {line}"],
    "rfc5424": lambda time, line: [f"<14>1 {iso(time)} box app 7 - - {line}"],
}
# A time that comes late in a line with no level cannot be told from one that a message mentions.
INNER = sorted(LAYOUTS.keys() - {"late epoch", "two stamps", "docker"})
CRASHES = [
    "panic: nil map",
    "FATAL out of disk",
    "fatal error: deadlock",
    "Segmentation fault",
    "Out of memory: Killed process 7",
]


def wrapped(timed_lines, *wrappers):
    for name in wrappers:
        timed_lines = [(at, one) for at, line in timed_lines for one in WRAPPERS[name](at, line)]
    return read_log("\n".join(line for _, line in timed_lines).encode(), year=2024)


def some_wrappers(random, least=0):
    return random.choice(list(WRAPPERS), random.integers(least, 4)).tolist()


def reading(log):
    return [(log.label(row), levels(log)[row], log.messages.entry(row)) for row in range(len(log))]


@pytest.mark.parametrize("name", INNER)
def test_a_wrapped_log_reads_as_the_bare_one(name):
    random = np.random.default_rng(INNER.index(name))
    said = ["Disk 7 is full", "Timeout: retry 5 of the backup", "Le café a été servi", "Job 3 ran"]
    lines = [(START, LAYOUTS[name][0].format(one)) for one in said]
    bare = reading(wrapped(lines))
    for wrappers in (
        [*WRAPPERS][INNER.index(name) % len(WRAPPERS) :][:1],
        some_wrappers(random, 2),
    ):
        assert reading(wrapped(lines, *wrappers)) == bare, wrappers


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_planted_fatal_line_is_always_an_alert(name):
    random = np.random.default_rng(list(LAYOUTS).index(name))
    layout, level, _ = LAYOUTS[name]
    for _ in range(3):
        lines = [layout.format(f"Job {n} ran") for n in range(12)]
        own = re.sub(r"\b(ERROR|error|WARN(ING)?|[Ww]arn(ing)?|WRN|INFO|SEVERE)\b", "FATAL", layout)
        planted = [*CRASHES, *[own.format("All is lost")] * 4 * (own != layout)]
        lines.insert(random.integers(len(lines) + 1), planted[random.integers(len(planted))])
        wrappers = some_wrappers(random)
        log = wrapped([(START, line) for line in lines], *wrappers)
        assert levels(log).count("FATAL") == (13 if level == "FATAL" else 1), (wrappers, lines)
        assert narrate(log, day="last")[0].severity == "alert"


@pytest.mark.parametrize("wrapper", WRAPPERS)
@pytest.mark.parametrize(
    "trace",
    [
        "java.io.IOException: x\n\tat a.B.c(B.java:1)\nCaused by: a.Error: y\n\t... 3 more",
        'Traceback (most recent call last):\n  File "a.py", line 1\n    go()\nKeyError: 7',
    ],
)
def test_a_wrapped_trace_is_one_error(wrapper, trace):
    lines = f"INFO up\nERROR checkout broke\n{trace}\nINFO on".split("\n")
    log = wrapped([(START, line) for line in lines], wrapper)
    assert levels(log) == ["INFO", "ERROR", "INFO"]
    assert log.messages.entry(1) == f"ERROR checkout broke\n{trace}"


def test_a_line_continues_only_its_own_stream_and_moment():
    log = log_of(
        "2024-03-01T10:00:00Z stderr P ERROR half \n2024-03-01T10:00:00Z stdout F INFO other\n"
        "2024-03-01T10:00:00Z stderr F and half\n2024-03-01T10:00:00Z stderr F \tat a.B.c(B.java)\n"
        "2024-03-02T10:00:00Z stderr F KeyError: 7\n"
    )
    assert [log.messages.line(row) for row in range(len(log))] == [
        *("ERROR half and half", "INFO other", "KeyError: 7")
    ]
    assert (log.messages.numbers.tolist(), times(log)[2][:10]) == ([1, 2, 5], "2024-03-02")


@pytest.mark.parametrize(
    ("priority", "message", "level"),
    [
        ("3", "[INFO] up", "INFO"),
        ("6", "level=error msg=down", "ERROR"),
        ("2", "cannot parse [config] for level=debug", "FATAL"),
        ("6", "worker FATAL: gone", "FATAL"),
        ("6", "saw no FATAL lines", "INFO"),
        ("3", ["volume is read-only", [97, 98]], "ERROR"),
        ("3", "volume is read-only", "ERROR"),
        (["6", "2"], ["volume is read-only", None], "FATAL"),
    ],
)
def test_the_inner_level_beats_the_wrappers(priority, message, level):
    assert levels(log_of(journal(START, message, PRIORITY=priority)[0])) == [level]


def test_a_piece_that_ends_in_a_backslash_and_an_n_is_still_a_piece():
    line = "ERROR cannot open C:\\n".rjust(WIDEST, "x") + "otes"
    assert wrapped([(START, line)], "docker").messages.line(0) == line


@pytest.mark.parametrize("odd", [r"C:\\q \q", r"a\u0000b", ""])
def test_an_odd_escape_spoils_no_other_line(odd):
    line = '{{"log":"{}\\n","stream":"stdout","time":"2024-03-01T10:00:00Z"}}\n'.format
    log = log_of(line("INFO up") + line(odd) + line(r"ERROR \"db\" is down"))
    assert (log.messages.line(-1), log.messages.numbers[-1]) == ('ERROR "db" is down', 3)


@pytest.mark.parametrize("between", ["", "\n"])
def test_frames_of_a_counted_length(between):
    lines = [f"<{code}>1 {iso(START)} box app - - - café job 12" for code in (14, 10, 14)]
    log = log_of(between.join(f"{len(line.encode())} {line}" for line in lines))
    assert (levels(log), log.messages.line(1)) == (["INFO", "FATAL", "INFO"], lines[1])
    assert log.messages.numbers.tolist() == ([1, 2, 3] if between else [1, 1, 1])


@pytest.mark.parametrize("stream", ["{0}\0{1}\0{0}\0", "{0}\n{3} {1}{2} {0}"])
def test_frames_that_end_in_nul_or_start_to_be_counted_late(stream):
    up, down = (f"<{code}>1 {iso(START)} box app - - - job 12" for code in (14, 10))
    assert levels(log_of(stream.format(up, down, len(up), len(down)))) == ["INFO", "FATAL", "INFO"]


def test_a_syslog_line_with_no_time_keeps_its_priority():
    log = log_of(f"<14>1 {iso(START)} box app - - - up\n<10>1 - - - - - - down")
    assert (levels(log), log.attributes["host"].name(1)) == (["INFO", "FATAL"], None)


def test_wrappers_without_end_are_not_judged():
    log = log_of(f"<14>1 {iso(START)} box app - - - {'<14>' * 5000}down")
    assert "Nothing stood out" not in narrate(log)[0].text and log.warnings


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_what_is_unwrapped_is_masked(wrapper):
    line = f"ERROR {'login ' * 6}password=hunter2-and-more"
    log = wrapped([(START, "INFO up"), (START, line)], wrapper)
    assert not re.search("hunter|more", log.messages.entry(1))


@pytest.mark.parametrize(
    "summary",
    ["sshd[9]: message repeated {} times: [ Failed login 7]", "last message repeated {} times"],
)
@pytest.mark.parametrize("count", [1, 400, 10**9])
def test_repeats_are_counted(summary, count):
    first = "2024-03-01T10:00:00Z box sshd[9]: Failed login 7\n"
    log = log_of(f"{first * 2}2024-03-01T10:00:30Z box {summary.format(count)}")
    assert (log.messages.counts.sum(), log.label_names) == (count + 2, ("Failed login <*>",))
    assert times(log)[-1][11:19] == "10:00:30" and len(log) < 200_000
