import datetime
import io

import numpy as np
import pytest

import narrative
from narrative import InputError
from narrative.data.calendar import PeriodKind
from narrative.telling.story_chart import usual_timeline
from tests.narrative_tests.logs import (
    accounts,
    at,
    clockwork,
    household,
    is_ordinary,
    log_of,
    unusual,
)


def nights(days):
    hours = [(-1, "Sleeping", 8), (8, "Breakfast", 0.3), (9, "Leaving", 9), (21, "Grooming", 0.2)]
    return [(day, *event) for day in range(days) for event in hours]


def test_a_sleep_period_goes_by_the_date_of_waking_and_includes_both_nights():
    (story,) = narrative.narrate(log_of(nights(10)), domain="adl", day="2024-03-06")
    assert (story.start, story.end, story.details["events"]) == (at(2, -1), at(3, 7), 5)
    assert [fact.role for fact in story.facts] == ["waking", "retiring"]


def test_a_broken_night_ends_with_its_last_part():
    events = [event for event in nights(10) if event != (4, -1, "Sleeping", 8)]
    events += [(4, -1, "Sleeping", 4), (4, 3.05, "Toileting", 0.1), (4, 3.25, "Sleeping", 3.75)]
    (story,) = narrative.narrate(log_of(events), domain="adl", day="2024-03-08")
    assert story.start == at(4, -1)
    assert [fact.end for fact in story.facts if fact.get("role") == "waking"] == [at(4, 7)]
    assert ("event", "Toileting") in unusual(story)
    assert ("duration", "Sleeping") not in unusual(story)


def test_an_evening_nap_does_not_take_the_nights_place():
    log = log_of([*nights(10), (4, 18.5, "Sleeping", 1.5)])
    assert [s.start for s in narrative.narrate(log, domain="adl")] == [at(d, -1) for d in range(10)]


def test_a_late_bedtime_is_told_on_the_day_that_it_closes():
    events = [(5, 2.5, "Sleeping", 5) if e == (5, -1, "Sleeping", 8) else e for e in nights(15)]
    (story,) = narrative.narrate(log_of(events), domain="adl", day="2024-03-08")
    assert (story.facts[-1].role, story.facts[-1].oddity) == ("retiring", "time")


def test_days_start_at_the_chosen_hour_and_weeks_on_monday():
    log = log_of(clockwork(15)[4:])
    first = narrative.narrate(log, day_start=10)[0]
    assert (first.start, first.end, first.details["events"]) == (at(0, 10), at(1, 10), 1)
    weeks = narrative.narrate(log, period="week")
    assert [(w.start, w.details["events"]) for w in weeks] == [
        (at(0, 0), 24),
        (at(7, 0), 28),
        (at(14, 0), 4),
    ]
    assert narrative.narrate(log, period="week", day="2024-03-13")[0].start == at(7, 0)


def test_a_change_of_clocks_is_no_change_of_routine():
    rows = "".join(f"{at(d + 14, h):%Y-%m-%d %H:%M},{label}\n" for d, h, label in clockwork(20))
    log = narrative.read_log(io.StringIO("time,event\n" + rows), timezone="Europe/Paris")
    stories = narrative.narrate(log)
    assert not any(story.unusual for story in stories)
    short = next(s.to_dict() for s in stories if s.date == datetime.date(2024, 3, 31))
    assert (short["start"][-6:], short["end"][-6:]) == ("+01:00", "+02:00")


def two_subjects(first, second):
    return log_of(first + second, subjects=["Ann"] * len(first) + ["Bo"] * len(second))


def test_each_subject_has_a_routine_of_their_own():
    ann = [*clockwork(20), (9, 3, "backup")]
    bo = [(day, hour - 9, label) for day, hour, label in clockwork(21)[4:]]
    together = narrative.narrate(two_subjects(ann, bo), subject="Ann")
    alone = narrative.narrate(log_of(ann))
    assert [s.to_dict()["facts"] for s in together] == [s.to_dict()["facts"] for s in alone]
    assert [s.date.day for s in together if s.unusual] == [13]


def test_a_subject_who_falls_silent_is_told_on_the_last_day():
    stories = narrative.narrate(two_subjects(clockwork(20), clockwork(18)), day="last")
    assert [(s.subject, s.details["events"], s.unusual) for s in stories] == [
        ("Ann", 4, False),
        ("Bo", 0, True),
    ]


def tickets(**odd):
    steps = {f"T{i}": ["open", "assign", "fix", "close"] for i in range(200)} | odd
    events = [(i / 2, h, s) for i, own in enumerate(steps.values()) for h, s in enumerate(own)]
    return log_of(events, subjects=[name for name, own in steps.items() for _ in own])


def test_cases_share_one_routine():
    log = tickets(T50=["open", "fix", "assign", "close"], T80=["open", "assign", "close"])
    stories = {story.subject: story for story in narrative.narrate(log, most_unusual=2)}
    assert stories["T80"].details["period"] is PeriodKind.CASE
    assert ("missing", "fix") in unusual(stories["T80"])
    assert {("event", "fix"), ("instead", "assign")} <= set(unusual(stories["T50"]))


def test_a_case_that_has_just_begun_misses_nothing():
    (story,) = narrative.narrate(tickets(T199=["open", "assign"]), subject="T199")
    assert not story.unusual


def test_most_unusual_ranks_the_periods():
    log = household(bad_day=16)
    surprises = sorted((s.surprise for s in narrative.narrate(log, domain="adl")), reverse=True)
    top = narrative.narrate(log, domain="adl", most_unusual=4)
    assert [story.surprise for story in top] == surprises[:4]


def test_one_stray_date_does_not_give_thousands_of_texts():
    stories = narrative.narrate(log_of([(-19000, 0, "open"), *clockwork(10)]))
    assert len(stories) == 12
    assert stories[1].details["gaps"]


@pytest.mark.parametrize("options", [{}, {"domain": "adl"}, {"domain": "adl", "preset": "paper"}])
def test_a_single_event(options):
    (story,) = narrative.narrate(log_of([(0, 1, "Sleeping", 7)]), **options)
    assert [fact.label for fact in story.facts] == ["Sleeping"]
    assert story.paragraphs


def test_the_usual_timeline_leaves_the_period_out():
    (account,) = accounts(
        log_of([*nights(10), (4, 19, "Snack", 1)]), domain="adl", day="2024-03-08"
    )
    usual = usual_timeline(account.chapter)
    assert "Snack" not in usual
    assert np.flatnonzero(usual["Sleeping"] == 1).tolist() == [*range(29), *range(92, 96)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"day": "2020-01-01"}, "2024-03-04 to 2024-03-13"),
        ({"day": "tomorrow"}, "YYYY-MM-DD"),
        ({"period": "sleep"}, "boundary"),
        ({"period": "case"}, "subject_column"),
        ({"period": "year"}, "week"),
        ({"period": "hour"}, "--period=day"),
        ({"now": "2001-01-01"}, "runs from"),
        ({"watch": "bakup"}, "Did you mean 'backup'"),
        ({"watch": "open", "ignore": "Open"}, "both"),
        ({"day_start": 24}, "0 to 23"),
        ({"threshold": float("nan")}, "probability"),
        ({"most_unusual": 0}, "1 or more"),
        ({"subject": "Ann"}, "no subject"),
        ({"preset": "best"}, "paper"),
        ({"preset": "paper", "earlier_only": True}, "holds nothing out"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        narrative.narrate(log_of(clockwork(10)), **options)


def test_an_empty_log():
    with pytest.raises(InputError, match="no events"):
        narrative.narrate(log_of([]))


def test_a_day_of_a_log_with_dates_alone_has_no_first_event():
    events = [(day, 0, label) for day in range(20) for label in ("pill", "walk")]
    events.remove((11, 0, "walk"))
    ordinary, odd = narrative.narrate(log_of(events))[10:12]
    assert (is_ordinary(ordinary), ordinary.facts) == (True, ())
    assert unusual(odd) == [("missing", "walk")]
    assert "AM" not in ordinary.text + odd.text
