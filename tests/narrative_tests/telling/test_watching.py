"""Alerts with memory."""

import bz2
import gzip
import json
import lzma
import shutil
from pathlib import Path

import numpy as np
import pytest

import narrative
from narrative.errors import InputError
from narrative.examples import SIMULATED_HOUSEHOLD
from narrative.reading import read_series
from narrative.reading.rotation import with_rotated
from narrative.telling.watching import watched
from tests.trials import server_troubles
from tests.trials.replay import replay

DAY = "2024-03-08"
CALM = [
    f"{str(time).replace('T', ' ')} INFO served order {n}\n"
    for n, time in enumerate(np.arange("2024-03-01T00:00:00", "2024-03-09", 97, "M8[s]"))
]


def lines(start, seconds, every, text):
    times = np.datetime64(f"{DAY}T{start}", "s") + np.arange(0, seconds, every)
    return [f"{str(time).replace('T', ' ')} {text}\n" for time in times]


@pytest.fixture
def check(tmp_path):
    def run(planted, clock, *, since="", **options):
        now = f"{DAY} {clock}"
        own = (one for one in sorted(CALM + planted) if since <= one < now)
        (path := tmp_path / "app.log").write_text("".join(own))
        with watched(
            [str(path)], tmp_path / "state", narrative.read_log, now=now, **options
        ) as told:
            return [one.details["status"] for one in told]

    return run


def test_a_line_of_an_hours_last_minute_is_told_once(check):
    fatal = lines("10:59:30", 1, 1, "FATAL disk is gone")
    told = [check(fatal, clock, day="last", period="hour") for clock in ("10:59", "11:59", "12:59")]
    assert told == [[], ["new"], []]


def test_a_steady_outage_is_new_once_and_then_resolved(check):
    outage = lines("10:02:00", 1500, 4, "ERROR database refused the connection")
    told = [check(outage, f"10:{minute:02}") for minute in range(0, 60, 5)]
    assert [one for one in told if one] == [["new"], ["resolved"]]
    assert told[1] == ["new"]


@pytest.mark.parametrize(
    "more",
    [
        lines("10:10:00", 300, 1, "ERROR database refused the connection") * 2,
        lines("10:12:00", 1, 1, "FATAL out of memory"),
    ],
    ids=["faster", "another alert"],
)
def test_an_outage_that_grows_is_worse_once(check, more):
    outage = lines("10:02:00", 1500, 6, "ERROR database refused the connection") + more
    assert [check(outage, f"10:{minute:02}") for minute in (5, 10, 15, 20)] == [
        ["new"],
        [],
        ["worse"],
        [],
    ]


def test_the_same_fatal_line_hours_later_is_told_again(check):
    twice = lines("08:00:00", 3 * 3600 + 1, 3 * 3600, "FATAL disk is gone")
    assert [len(check(twice, clock)) for clock in ("08:05", "10:55", "11:05", "11:10")] == [
        1,
        0,
        1,
        0,
    ]


def test_only_a_first_run_keeps_to_its_day(check):
    old = ["2024-03-07 09:00:00 FATAL disk is gone\n"]
    assert (check(old, "10:00", day="last"), check(old, "10:05")) == ([], [])


def test_a_truncated_log_still_knows_its_usual_errors(check):
    usual = [one.replace("INFO served", "ERROR could not bill") for one in CALM[::9]]
    assert check(usual, "10:00") == []
    assert check(usual, "10:40", since=f"{DAY} 10:00") == []
    assert check(
        usual + lines("10:50:00", 1, 1, "FATAL disk is gone"), "11:00", since=f"{DAY} 10:00"
    ) == ["new"]


def test_an_open_incident_that_the_files_have_lost_is_closed_once(check):
    outage = lines("10:02:00", 200, 4, "ERROR database refused the connection")
    assert check(outage, "10:05") == ["new"]
    later = [check([], clock, since=f"{DAY} 10:06") for clock in ("10:30", "10:35")]
    assert later == [["resolved"], []]


@pytest.mark.parametrize("seed", range(2))
def test_a_replay_through_rotations_and_kills_tells_each_trouble_once(seed):
    counts, others = replay(seed, hours=6)
    assert (list(counts.values()), others) == ([1] * 4, [])


def grown(folder, parts, *, forgetful=False, name="app.log", **reading):
    """What each run tells as a log grows, and the share of its bytes that each reads."""
    folder.mkdir()
    path, told, shares = folder / name, [], []

    def read(sources):
        sizes = (len(one) if isinstance(one, bytes) else path.stat().st_size for one in sources)
        shares[-1] += sum(sizes) / path.stat().st_size
        return narrative.read_log(sources, **reading)

    for part in parts:
        with path.open("ab") as file:
            file.write(part if isinstance(part, bytes) else "".join(part).encode())
        if forgetful:
            (folder / "state.lines").unlink(missing_ok=True)
        shares.append(0)
        with watched([str(path)], folder / "state", read) as news:
            told.append(news.shown("json").replace(str(folder), ""))
    return told, shares


@pytest.mark.parametrize("name", server_troubles.TROUBLES)
def test_reading_only_the_end_tells_what_reading_all_does(tmp_path, name):
    random = np.random.default_rng(len(name))
    calm, at = server_troubles.calm_lines(random), np.datetime64("2024-03-13T11:00", "ms")
    whole = np.array(sorted(server_troubles.TROUBLES[name].plant(random, calm, at)))
    clocks = ["01:00", "10:55", "11:04", "11:30", "13:00", "22:00"]
    parts = np.split(whole, whole.searchsorted([f"2024-03-13 {one}" for one in clocks]))
    told, shares = grown(tmp_path / "kept", parts)
    assert told == grown(tmp_path / "whole", parts, forgetful=True)[0]
    assert any(told)
    assert min(shares) < 0.2


def test_an_outage_is_told_from_the_end_alone_with_its_true_line(tmp_path):
    usual = [one.replace("INFO served", "ERROR could not bill") for one in CALM[::90]]
    calm = [one for one in sorted(CALM + usual) if one < f"{DAY} 10:00"]
    outage = lines("10:00:00", 200, 4, "ERROR could not bill order 7")
    (_, told), (_, share) = grown(tmp_path / "logs", [calm, outage])
    assert (json.loads(told)["facts"][0]["line"], share < 0.2) == (len(calm) + 1, True)


@pytest.mark.parametrize(
    "spelled",
    [
        lambda part, first: gzip.compress("".join(part).encode()),
        lambda part, first: "".join(part).encode("utf-16" if first else "utf-16-le"),
        lambda part, first: (
            ["time,level,message\n"] * first
            + [f"{one[:19]},{one[20:].replace(' ', ',', 1)}" for one in part]
        ),
    ],
    ids=["gzip", "UTF-16", "a table"],
)
def test_a_file_whose_end_cannot_stand_alone_loses_nothing(tmp_path, spelled):
    fatal = ["2024-03-09 00:00:01 FATAL disk is gone\n"]
    parts = [spelled(CALM[:-5], True), spelled(CALM[-5:], False), spelled(fatal, False)]
    told, _ = grown(tmp_path / "logs", parts)
    assert ["disk is gone" in one for one in told] == [False, False, True]


@pytest.mark.parametrize(("suffix", "packer"), [("xz", lzma), ("bz2", bz2)])
def test_a_line_that_was_packed_away_between_two_runs_is_told(check, tmp_path, suffix, packer):
    check([], "10:00")
    fatal = lines("10:02:00", 1, 1, "FATAL disk is gone")
    older = "".join(one for one in sorted(CALM + fatal) if one < f"{DAY} 10:03")
    (tmp_path / f"app.log.1.{suffix}").write_bytes(packer.compress(older.encode()))
    assert check([], "10:10", since=f"{DAY} 10:03") == ["new"]


def test_damaged_kept_lines_cost_only_time(check, tmp_path):
    check([], "10:00")
    kept = tmp_path / "state.lines"
    kept.write_bytes(kept.read_bytes()[:-40])
    assert check(lines("10:02:00", 1, 1, "FATAL disk is gone"), "10:05") == ["new"]


def test_a_metrics_trouble_is_new_then_worse_then_resolved(tmp_path):
    times = np.arange("2024-03-01", "2024-03-12", 10, "M8[m]")
    values = 50 + np.random.default_rng(0).normal(0, 1, len(times))
    values[-80:-74], values[-74:-68] = 80, 300
    (path := tmp_path / "cpu.csv").write_text(
        "".join(f"{t},{v:.1f}\n" for t, v in zip(times, values, strict=True))
    )

    def run(row):
        with watched(
            [str(path)], tmp_path / "state", lambda own: read_series(own[0]), now=str(times[row])
        ) as told:
            return [one.details["status"] for one in told if one.severity != "note"]

    assert [run(row) for row in (-90, -77, -75, -69, -30, -20)] == [
        [],
        ["new"],
        [],
        ["worse"],
        ["resolved"],
        [],
    ]


def test_a_households_alert_is_told_once(tmp_path):
    def run(now):
        path = str(SIMULATED_HOUSEHOLD)
        with watched([path], tmp_path / "state", narrative.read_log, domain="adl", now=now) as told:
            return [
                one for one in told if one.severity == "alert" and one.details["status"] == "new"
            ]

    run("2024-03-19T12:00")
    assert [len(run(now)) for now in ("2024-03-21T12:00", "2024-03-21T13:00")] == [1, 0]


def test_rotated_files_are_found_and_other_servers_logs_are_not(tmp_path):
    names = ["app.log.2.gz", "app.log-20240305", "app.2024-03-06.log", "app.log.1"]
    for name in [*names, "app-2.log", "app.log.bak", "app.log.lock"]:
        (tmp_path / name).write_text("x")
    found = with_rotated([str(tmp_path / "app.log"), str(tmp_path / "app.log.1")], 0)
    assert sorted(Path(one).name for one in found) == sorted(names)


@pytest.mark.parametrize(
    ("content", "message"),
    [("my notes", "is not the state"), ('{"format": "narrative alerts", "version": 2}', "Upgrade")],
)
def test_another_file_is_refused_as_a_state_and_kept(check, tmp_path, content, message):
    (tmp_path / "state").write_text(content)
    with pytest.raises(InputError, match=message):
        check([], "10:00")
    assert (tmp_path / "state").read_text() == content


def test_the_state_is_private_and_holds_no_rare_line(check, tmp_path):
    check(lines("09:00:00", 1, 1, "FATAL the vault of Anna is gone"), "10:00")
    for path in tmp_path.glob("state*"):
        assert path.stat().st_mode & 0o077 == 0
        assert b"Anna" not in path.read_bytes()
    assert json.loads((tmp_path / "state").read_text())["version"] == 1


def test_a_state_of_version_1_still_knows_its_incident(check, tmp_path):
    shutil.copy(
        Path(__file__).parents[2] / "released" / "version_1" / "alerts.json", tmp_path / "state"
    )
    outage = lines("10:02:00", 400, 4, "ERROR database refused the connection")
    assert check(outage, "10:30") == ["resolved"]
