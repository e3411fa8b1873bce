"""Plants one trouble in the last day of a made-up server's log, and sees whether it is told."""

import argparse
import collections
import dataclasses
from collections.abc import Callable, Iterable

import numpy as np

import narrative
from tests.simulators.web_shop import START, line, ordinary_lines, traffic
from truce_jax.evaluation.tables import markdown_table

DAYS = 10
LINES_A_DAY = 2000
_MINUTE = np.timedelta64(60_000, "ms")
_LAST_DAY = START + (DAYS - 1) * 1440 * _MINUTE
_BACKUP = "(root) CMD (/usr/local/bin/backup --full)"
_CLEANUP = "(root) CMD (/usr/local/bin/cleanup --old)"


def calm_lines(random: np.random.Generator) -> list[str]:
    """Ordinary traffic, and two jobs that share a template: one nightly, and one hourly."""
    lines = list(ordinary_lines(random, traffic(random, DAYS * LINES_A_DAY, DAYS)))
    for message, minutes in (
        (_BACKUP, range(150, DAYS * 1440, 1440)),
        (_CLEANUP, range(17, DAYS * 1440, 60)),
    ):
        times = START + np.array(minutes) * _MINUTE + random.integers(3000, size=len(minutes))
        lines += _lines(times, "INFO", message)
    return lines


def read(lines: Iterable[str]) -> narrative.EventLog:
    return narrative.read_log("".join(sorted(lines)).encode())


def _lines(times: np.ndarray, level: str, message: str) -> list[str]:
    return [
        line(t, level, "shop.Main", message.format(n=n)) for n, t in enumerate(times.astype(str))
    ]


def _within(
    random: np.random.Generator, start: np.datetime64, minutes: int, count: int
) -> np.ndarray:
    return start + random.integers(minutes * 60_000, size=count)


def _stamp(time: np.datetime64) -> str:
    return str(time).replace("T", " ")[:19]


Plant = Callable[[np.random.Generator, list[str], np.datetime64], list[str]]


@dataclasses.dataclass(frozen=True)
class Trouble:
    kind: str  # of the fact that tells it
    severity: str
    plant: Plant
    timed: bool = True  # whether the fact must start within ten minutes of the trouble


def _burst(level: str, message: str, minutes: int, count: int) -> Plant:
    return lambda random, lines, at: (
        lines + _lines(_within(random, at, minutes, count), level, message)
    )


def _silence(random: np.random.Generator, lines: list[str], at: np.datetime64) -> list[str]:
    start, end = _stamp(at), _stamp(at + 90 * _MINUTE)
    return [one for one in lines if not start <= one < end]


def _no_backup(random: np.random.Generator, lines: list[str], at: np.datetime64) -> list[str]:
    return [one for one in lines if _BACKUP not in one or one < _stamp(_LAST_DAY)]


def _slow_rise(random: np.random.Generator, lines: list[str], at: np.datetime64) -> list[str]:
    """Errors of the usual kind grow by a third each day, to six times their share."""
    for day in range(3, DAYS):
        count = round(0.005 * LINES_A_DAY * (1.3 ** (day - 2) - 1))
        lines = lines + _lines(
            _within(random, START + day * 1440 * _MINUTE, 1440, count), "ERROR", _DECLINED
        )
    return lines


_DECLINED = "Card declined for order {n} with code 5"
TROUBLES = {
    "30 known errors in 10 minutes": Trouble("burst", "alert", _burst("ERROR", _DECLINED, 10, 30)),
    "100 wrong passwords from one address in 5 minutes": Trouble(
        "burst", "note", _burst("WARN", "Wrong password for user root from 203.0.113.9", 5, 100)
    ),
    "One new fatal line": Trouble("event", "alert", _burst("FATAL", "Out of disk on /srv", 1, 1)),
    "One new ordinary line": Trouble(
        "event", "note", _burst("INFO", "Reloaded the settings", 1, 1)
    ),
    "A nightly job that did not run": Trouble("missing", "alert", _no_backup, timed=False),
    "90 minutes of silence by day": Trouble("silence", "alert", _silence),
    "Errors that rise over a week": Trouble("trend", "note", _slow_rise, timed=False),
}


def requests(random: np.random.Generator, trouble: str = "", a_day: int = 15_000) -> bytes:
    """A week's access log. From 1 PM to 3 PM of its last day, it may have a trouble that is too
    mild for any one line to show: a third of the "rate", or three times the "latency"."""
    times = traffic(random, 12 * a_day, 12)
    times = times[times >= START + 5 * 1440 * _MINUTE]
    hit = abs(times - START - (11 * 1440 + 14 * 60) * _MINUTE) < 60 * _MINUTE
    took = random.lognormal(-3, 0.8, len(times)) * np.where(hit & (trouble == "latency"), 3, 1)
    statuses = np.where(random.random(len(times)) < 0.003, 502, 200)
    kept = ~hit | (trouble != "rate") | (random.random(len(times)) < 1 / 3)
    return "".join(
        f'10.0.0.7 - - [{time[8:10]}/Mar/2024:{time[11:19]} +0100] "GET /cart HTTP/1.1" {status} '
        f'512 "-" "curl" rt={seconds:.3f}\n'
        for time, status, seconds in zip(
            times[kept].astype(str), statuses[kept], took[kept], strict=True
        )
    ).encode()


def is_told(trouble: Trouble, calm: list[str], random: np.random.Generator) -> bool:
    """Whether the last day's story has the trouble, at its time, and at least as gravely."""
    at = _LAST_DAY + int(random.integers(9 * 60, 19 * 60)) * _MINUTE
    (story,) = narrative.narrate(read(trouble.plant(random, calm, at)), day="last")
    return any(
        fact["kind"] == trouble.kind
        and fact["severity"] in (trouble.severity, "alert")
        and (not trouble.timed or abs(np.datetime64(fact["start"]) - at) <= 10 * _MINUTE)
        for fact in story.to_dict()["facts"]
    )


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--logs", type=int, default=20, help="made-up logs for each trouble")
    logs = parser.parse_args().logs
    told: collections.Counter[str] = collections.Counter()
    calm_days: collections.Counter[str | None] = collections.Counter()
    for seed in range(logs):
        random = np.random.default_rng(seed)
        calm = calm_lines(random)
        calm_days.update(story.severity for story in narrative.narrate(read(calm)))
        for name, trouble in TROUBLES.items():
            told[name] += is_told(trouble, calm, random)
        for mild in ("rate", "latency", ""):
            found = narrative.incidents(narrative.read_log(requests(random, mild)))
            starts = [one.start.strftime("%d %H") for one in found if "of_lines" in one.details]
            name = f"Two hours of mild trouble with an access log's {mild}"
            told[
                name
                if mild
                else "No trouble in an access log's week, and no incident of its metrics"
            ] += bool({"15 12", "15 13"} & {*starts}) if mild else not starts
    rows = [(name, f"{count} of {logs}") for name, count in told.items()]
    alerts, notes, days = calm_days["alert"], calm_days["note"], calm_days.total()
    rows.append(("Nothing", f"{alerts} alerts and {notes} notes in {days} days"))
    print(markdown_table(["Planted", "Told"], rows))
