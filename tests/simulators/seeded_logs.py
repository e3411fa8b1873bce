"""Seeded logs of a home and of a process, each with one lasting change planted or with none.

Logs without a change are not plain noise. They have weekends, heavy tails, days that resemble the
day before, and cases that the end of the log cuts short.
"""

import dataclasses

import numpy as np

from narrative import EventLog

_START = np.datetime64("2023-01-02", "s")
_DAY = 24 * 60
# Some homes use names that the bundled domain has no wording for.
_NAMES = (
    ("Sleeping", "Bed_to_Toilet", "Breakfast", "Lunch", "Dinner", "Take medication", "Leave_Home"),
    ("R1_Sleep", "R1_Toilet", "R1_Meal_AM", "R1_Meal_Noon", "R1_Supper", "R1_Pills", "R1_Outside"),
)
# What is planted: the label that it is about, by its place in `_NAMES`, and its measure.
HOME_CHANGES = {
    "one more trip a night": (1, "count"),
    "two more trips a night": (1, "count"),
    "bedtime 45 minutes later": (0, "bedtime"),
    "an hour less sleep": (0, "duration"),
    "lunch skipped on half the days": (3, "count"),
    "dinner an hour earlier": (4, "time"),
}
CASE_CHANGES = {
    "a step's share from 20% to 45%": (("Ask customer",), "share"),
    "a wait twice as long": (("Open", "Assign"), "wait"),
    "rework from 10% to 30%": ((), "rework"),
}


@dataclasses.dataclass(frozen=True)
class Seeded:
    log: EventLog
    planted: tuple[tuple[str, ...], str] | None  # the labels and the measure of its change


def _progress(rng: np.random.Generator, times: np.ndarray) -> np.ndarray:
    """From 0 to 1, as a step or over a third of the log, somewhere in its middle."""
    middle, width = rng.uniform(0.35, 0.65), rng.choice([1e-9, 1 / 3])
    return np.clip((times / times.max() - middle) / width + 0.5, 0, 1)


def _moods(rng: np.random.Generator, days: int) -> np.ndarray:
    """Standard normal values, each of which takes after the one before."""
    likeness, values = rng.uniform(0, 0.5), rng.normal(size=days)
    for day in range(1, days):
        values[day] = likeness * values[day - 1] + np.sqrt(1 - likeness**2) * values[day]
    return values


def home(seed: int, change: str | None = None) -> Seeded:
    """From 12 to 30 weeks. Times are in minutes."""
    rng = np.random.default_rng(seed)
    days, names = int(rng.integers(84, 211)), _NAMES[seed % 2]
    sleep, trip, *meals, pills, out = names
    progress = _progress(rng, np.arange(days))
    one_trip, two_trips, later, shorter, skipped, earlier = (
        progress * (change == name) for name in HOME_CHANGES
    )
    weekend = np.arange(days) % 7 >= 5
    bed = -90 + 25 * _moods(rng, days) + 30 * weekend + 45 * later
    rise = bed + 470 + 30 * _moods(rng, days) - 60 * shorter
    trips = rng.poisson(0.8 * np.exp(0.2 * _moods(rng, days)) + one_trip + 2 * two_trips)
    events = []
    for day in range(days):
        ups = np.sort(rng.choice(np.arange(bed[day] + 40, rise[day] - 30, 15), trips[day], False))
        own = [(up, 4.0, trip) for up in ups]
        parts = zip([bed[day], *(ups + 5)], [*ups, rise[day]], strict=True)
        own += [(start, end - start, sleep) for start, end in parts]
        breakfast, dinner = (
            rise[day] + rng.uniform(20, 60),
            rng.normal(1140, 25) - 60 * earlier[day],
        )
        plans = (
            (breakfast, 15, meals[0], 0.95),
            (breakfast + 35, 1, pills, 0.98),
            (rng.normal(750, 25), 25, meals[1], 0.92 - 0.45 * skipped[day]),
            (rng.normal(850, 20), 80, out, 0.3 if weekend[day] else 0.7),
            (dinner, 30, meals[2], 0.97),
            (dinner + 70, 1, pills, 0.9),
            *((at, 20, "Watch TV", 0.5) for at in rng.uniform(600, 720, 3)),
            (rng.uniform(600, 1200), 10, "Laundry", 0.1),
        )
        for start, minutes, label, chance in plans:
            length = minutes * rng.lognormal(0, 0.35)
            if rng.random() >= chance:
                continue
            at_the_door = [(start, 0.1, label), (start + length, 0.1, "Enter_Home")]
            own += at_the_door if label == "Leave_Home" else [(start, length, label)]
        events += [(day * _DAY + start, length, label) for start, length, label in own]
    starts, lengths, labels = (np.array(column) for column in zip(*events, strict=True))
    log = EventLog.from_events(_times(starts), labels, ends=_times(starts + lengths))
    if change is None:
        return Seeded(log, None)
    return Seeded(log, ((names[HOME_CHANGES[change][0]],), HOME_CHANGES[change][1]))


def process(seed: int, change: str | None = None, cases: int | None = None) -> Seeded:
    """From 500 to 2,000 tickets over a year, with about ten events each."""
    rng = np.random.default_rng(seed)
    size = cases or int(rng.integers(500, 2001))
    workdays = np.flatnonzero(np.arange(364) % 7 < 5)
    day = np.sort(rng.choice(workdays, size))
    progress = _progress(rng, day)
    asks, slower, reworks = (progress * (change == name) for name in CASE_CHANGES)
    asked = rng.random(size) < 0.2 + 0.25 * asks
    again = rng.random(size) < 0.1 + 0.2 * reworks
    always = np.ones(size, bool)
    steps = (  # the label, the cases that take it, and the median minutes before it
        ("Open", always, 0),
        ("Assign", always, 60 * (1 + slower)),
        ("Classify", always, 10),
        ("Escalate", rng.random(size) < 0.01, 600),
        ("Investigate", always, 200),
        ("Ask customer", asked, 300),
        ("Plan", rng.random(size) < 0.95, 60),
        ("Fix", always, 900),
        ("Test", always, 120),
        ("Fix", again, 500),
        ("Test", again, 120),
        ("Approve", rng.random(size) < 0.7, 240),
        ("Deploy", always, 180),
        ("Notify", always, 5),
        ("Close", always, 3 * _DAY),
    )
    busy = np.exp(0.2 * _moods(rng, 364))[day]
    taken = np.stack([chosen for _, chosen, _ in steps], axis=1)
    waits = np.stack([m * busy * rng.lognormal(0, 0.9, size) for *_, m in steps], axis=1)
    minutes = (day * _DAY + rng.uniform(480, 1020, size))[:, None] + (waits * taken).cumsum(axis=1)
    case, step = np.nonzero(taken & (minutes < 364 * _DAY))
    log = EventLog(
        starts=_times(minutes[case, step]),
        ends=np.full(len(case), "NaT", "M8[us]"),
        labels=np.unique([label for label, *_ in steps], return_inverse=True)[1][step].astype("i4"),
        label_names=tuple(sorted({label for label, *_ in steps})),
        subjects=case.astype(np.int32),
        subject_names=tuple(f"T{number}" for number in range(size)),
        subjects_are_cases=True,
    )
    return Seeded(log.in_order(), CASE_CHANGES[change] if change else None)


def _times(minutes: np.ndarray) -> np.ndarray:
    return (_START + np.rint(60 * minutes).astype("m8[s]")).astype("M8[us]")
