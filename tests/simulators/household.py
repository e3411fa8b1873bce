"""Simulates one person's activities at home, with the labels of the `adl` domain.

    python -m tests.simulators.household

rewrites narrative/examples/simulated_household.csv: four weeks, with a bad day on 20 March 2024.
"""

import datetime
from typing import NamedTuple

import numpy as np

from narrative import EventLog
from narrative.examples import SIMULATED_HOUSEHOLD
from narrative.files import write_atomically

FIRST_DAY = datetime.datetime(2024, 3, 4)  # a Monday
BAD_DAY = 16
_HOUR = 60


class Activity(NamedTuple):
    start: datetime.datetime
    end: datetime.datetime
    label: str


def simulate(
    days: int, *, seed: int = 0, bad_day: int | None = None, sleep_drift: float = 0.0
) -> list[Activity]:
    """Activities from the night before the first day to the night after the last.

    On `bad_day` the person sleeps for 13 hours, skips dinner and is often in the bathroom. Sleep
    lengthens by `sleep_drift` minutes a day.
    """
    rng = np.random.default_rng(seed)
    activities: list[Activity] = []
    now = -_HOUR  # minutes since the first midnight

    def do(label: str, minutes: float, spread: float = 0.25, at: float | None = None) -> None:
        nonlocal now
        if at is not None:
            due = round(rng.normal(at, 20))
            if due - now > 30:
                do("Spare_Time/TV", due - now - int(rng.integers(5, 20)), spread=0)
            now = max(now, due)
        end = now + max(round(minutes * rng.lognormal(0, spread)), 1)
        times = (FIRST_DAY + datetime.timedelta(minutes=int(m)) for m in (now, end))
        activities.append(Activity(next(times), next(times), label))
        now = end + int(rng.integers(1, 6))

    def toilet(chance: float = 1.0) -> None:
        if rng.random() < chance:
            do("Toileting", 3)

    for day in range(days):
        midnight, weekend, bad = day * 24 * _HOUR, day % 7 >= 5, day == bad_day
        do("Sleeping", 13 * _HOUR if bad else 8 * _HOUR + 30 * weekend + sleep_drift * day, 0.04)
        toilet()
        if rng.random() < 0.75 and not bad:
            do("Showering", 9)
        do("Grooming", 8)
        if not bad:
            do("Breakfast", 15)
        toilet(0.4)
        if not weekend and not bad:
            do("Leaving", 110, 0.15, at=midnight + 9.75 * _HOUR)
        do("Lunch", 30, at=midnight + 12.5 * _HOUR)
        toilet()
        if bad:
            for hour in (13.5, 14.5, 15.2, 16, 17, 18, 20):
                do("Toileting", 4, at=midnight + hour * _HOUR)
        elif rng.random() < (0.9 if weekend else 0.3):
            do("Leaving", 90, 0.2, at=midnight + 14.25 * _HOUR)
        if rng.random() < 0.6 and not bad:
            do("Snack", 7, at=midnight + 16.5 * _HOUR)
        toilet(0.5)
        if not bad:
            do("Dinner", 35, at=midnight + 19 * _HOUR)
        toilet(0.4)
        do("Toileting", 3, at=midnight + 22.75 * _HOUR)
        do("Grooming", 6)
    do("Sleeping", 8 * _HOUR + sleep_drift * days, 0.04)
    return activities


def as_log(activities: list[Activity]) -> EventLog:
    starts, ends, labels = zip(*activities, strict=True)
    return EventLog.from_events(starts, labels, ends=ends, source="the simulated household")


def example_csv() -> str:
    rows = (
        f"{start:%Y-%m-%d %H:%M},{end:%Y-%m-%d %H:%M},{label}\n"
        for start, end, label in simulate(28, bad_day=BAD_DAY)
    )
    return "# Simulated. It describes no real person.\nstart,end,activity\n" + "".join(rows)


if __name__ == "__main__":
    write_atomically(SIMULATED_HOUSEHOLD, example_csv())
