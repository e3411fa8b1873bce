"""Small logs for the tests of planning."""

import datetime

import numpy as np

from narrative import EventLog
from narrative.options import Options
from narrative.planning.mentions import Passage
from narrative.planning.planner import plan
from narrative.telling.path import topic_of
from tests.simulators.household import as_log, simulate

MONDAY = datetime.datetime(2024, 3, 4)
LABELS = ["Sleeping", "Toileting", "Grooming", "Breakfast", "Snack", "Leaving", "Spare_Time/TV"]


def at(day, hour):
    return MONDAY + datetime.timedelta(days=day, hours=hour)


def log_of(events, **columns):
    """From (day, hour, label) or (day, hour, label, hours that it lasts)."""
    events = list(events)
    ends = [at(e[0], e[1] + e[3]) if len(e) > 3 else None for e in events]
    starts = [at(e[0], e[1]) for e in events]
    return EventLog.from_events(starts, [e[2] for e in events], ends=ends, **columns)


def clockwork(days):
    """The same four events every day."""
    hours = {"open": 8, "backup": 12, "report": 16, "close": 20}
    return [(day, hour, label) for day in range(days) for label, hour in hours.items()]


def household(days=28, **options):
    return as_log(simulate(days, **options))


def random_log(seed, *, subjects=1, most=260):
    """Ragged on purpose: ties, overlaps, unknown ends and silences of days."""
    rng = np.random.default_rng(seed)
    size = int(rng.integers(1, most))
    waits = rng.choice(
        [0, 1, 20, 60, 180, 600, 4000], size, p=[0.1, 0.1, 0.3, 0.3, 0.14, 0.05, 0.01]
    )
    starts = np.datetime64(MONDAY) + np.cumsum(waits * rng.integers(30, 90, size)).astype("m8[s]")
    weights = rng.dirichlet(np.ones(len(LABELS)))
    codes = rng.choice(len(LABELS), size, p=weights)
    follows = np.flatnonzero(rng.random(size - 1) < 0.4)
    codes[follows + 1] = (codes[follows] + 1) % len(LABELS)
    lengths = rng.lognormal(np.where(codes == 0, 9, 6), 1).astype(int).astype("m8[s]")
    ends = np.where(rng.random(size) < 0.1, np.datetime64("NaT"), starts + lengths)
    names = [f"p{i}" for i in rng.integers(subjects, size=size)] if subjects > 1 else None
    return EventLog.from_events(starts, np.array(LABELS)[codes], ends=ends, subjects=names)


def unusual(story):
    return [(fact.kind, fact.label) for fact in story.facts if fact.unusual]


def is_ordinary(story):
    return any(claim.kind == "ordinary" for claim in story.claims)


def accounts(log, **options):
    """What `narrate` would tell."""
    return list(topic_of(log, None, Options(**options)).periods())


def rows_of(log, day, **options):
    (account,) = accounts(log, day=at(day, 0).date(), **options)
    return account.chapter.rows


def passages_of(account):
    parts = (part for parts in plan(account.parts(), account.outline) for part in parts)
    return [part for part in parts if isinstance(part, Passage)]


def mentions_of(account):
    return [mention for passage in passages_of(account) for mention in passage.mentions]
