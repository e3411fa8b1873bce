"""Alerts and notes: what matters, nights, outings, waits, silences, and incidents."""

import dataclasses
import datetime
import functools
import itertools

import numpy as np
import pytest

import narrative
from narrative.domains import load_domain
from narrative.domains.loading import parse_domain
from narrative.planning import chapters
from tests.narrative_tests.logs import at, clockwork, is_ordinary, log_of
from tests.simulators import seeded_logs
from tests.trials import alert_rates


def home(days=24, *, trips=lambda day: 1, bed=lambda day: -1.5, without=()):
    """A night with its trips, three meals, pills, and an outing through the door."""
    events = []
    for day in range(days):
        ups = np.linspace(bed(day), 7, trips(day) + 2)
        events += [(day, a + 0.1, "Sleep", b - a - 0.1) for a, b in itertools.pairwise(ups)]
        events += [(day, up, "Bed_Toilet", 0.05) for up in ups[1:-1]]
        events += [(day, 8, "Breakfast", 0.3), (day, 8.5, "Morning_Pills", 0.02)]
        events += [(day, 10, "Leave_Home", 0.002), (day, 11.5, "Enter_Home", 0.002)]
        events += [(day, 12.5, "Lunch", 0.5), (day, 15, "Read", 1), (day, 19, "Dinner", 0.5)]
    return [event for event in events if (event[0], event[2]) not in without]


def day(events, number, **options):
    log = events if isinstance(events, narrative.EventLog) else log_of(events)
    (story,) = narrative.narrate(log, day=at(number, 0).date(), **{"domain": "adl"} | options)
    return story


def alerting(story):
    return [fact for fact in story.facts if fact.severity == "alert"]


@pytest.fixture
def case(shared_data):
    return lambda name: narrative.read_log(shared_data.parent / "cases" / "logs" / f"{name}.csv")


def test_a_day_without_food_leads_with_its_alert():
    story = day(home(without=[(9, meal) for meal in ("Breakfast", "Lunch", "Dinner")]), 9)
    assert story.paragraphs[0] == (
        "Alert: on Wednesday 13 March, no meals were recorded, although meals normally appear "
        "every day (23 out of 23)."
    )
    (fact,) = (fact for fact in story.to_dict()["facts"] if fact["severity"])
    assert (fact["concern"], set(fact["labels"])) == ("food", {"Breakfast", "Lunch", "Dinner"})


def test_a_dose_on_the_night_before_does_not_hide_a_day_without():
    events = [*home(without=[(9, "Morning_Pills")]), (8, 23.2, "Night_Pills", 0.01)]
    (fact,) = alerting(day(events, 9))
    assert (fact.concern, fact.without) == ("medication", (at(8, 23.2), at(10, 8.5)))


def test_a_treatment_that_began_lately_is_relied_on():
    events = home(100, without=[(d, "Morning_Pills") for d in (*range(60), 95)])
    assert [day(events, number).severity for number in (30, 95)] == [None, "alert"]


def test_what_does_not_matter_is_a_note_until_it_is_watched():
    events = home(without=[(9, "Read"), (12, "Morning_Pills")])
    assert [day(events, n).severity for n in (8, 9, 12)] == [None, "note", "alert"]
    assert day(events, 9, watch=["read"]).severity == "alert"
    for name in ("medication", "Morning_Pills", "pills"):
        assert is_ordinary(day(events, 12, ignore=name))
    assert day(events, 12, ignore="medication", watch="morning pills").severity == "alert"


def test_one_event_of_what_usually_comes_in_dozens_is_no_high_count():
    rounds = [(d, 13 + i / 50, "sweep") for d in range(5, 100, 15) for i in range(30)]
    story = day([*clockwork(100), *rounds, (42, 13, "sweep")], 42, domain=None)
    assert story.severity != "alert" and "count" not in [fact.kind for fact in story.facts]


def test_only_the_watched_direction_raises_an_alert():
    events = [*home(without=[(12, "Leave_Home"), (12, "Enter_Home")])]
    events += [(9, 13.2 + i / 10, "Lunch", 0.05) for i in range(9)]
    assert [day(events, number).severity for number in (9, 12)] == ["note", "note"]


def test_a_domain_that_watches_nothing_falls_back_on_the_history():
    old = dataclasses.replace(load_domain("adl"), concerns=(), outing=None)
    assert day(home(without=[(9, "Read")]), 9, domain=old).severity == "alert"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[watch.x]\ndirection = "up"\nwords = ["a"]', "watch.x.direction"),
        ('[watch.x]\nevents = ["Nap"]', "not under"),
        ("[watch.x]", "watches nothing"),
        ('[watch.x]\nwords = ["two words"]', "not one word"),
        ('[events.A]\n[outing]\nleave = "A"\nreturn = "A"', "same event"),
        ('[events.A]\nincludes = ["B"]', "not under"),
    ],
)
def test_a_bad_concern_is_refused(text, message):
    with pytest.raises(narrative.InputError, match=message):
        parse_domain(f"version = 1\n{text}", "d.toml")


def test_a_general_label_is_quoted_beside_a_narrower_one():
    events = home() + [(d, 21, "Take medicine") for d in range(24) if d != 9]
    events += [(d, 9, "Morning meds") for d in range(24)]
    assert "“Take medicine” was not recorded" in day(events, 9).text


@pytest.mark.parametrize("period", ["sleep", "day"])
def test_trips_belong_to_their_night_on_either_side_of_midnight(period):
    events = home(trips=lambda day: 7 if day == 9 else 1)
    (fact,) = alerting(day(events, 9, period=period))
    assert (fact.amount, fact.night, fact.start.day) == (7, at(8, 0).date(), at(8, 0).day)


def test_going_back_to_bed_is_no_bedtime():
    story = day(home(bed=lambda day: 2.65 if day == 10 else -1.5), 9)  # the usual hour of a trip
    assert "went to bed at 2:45 AM, about 4 hours late" in story.text
    assert "as usual" not in story.text


def test_a_long_waking_does_not_split_the_night():
    events = [e for e in home() if e[0] != 9 or e[2] not in ("Sleep", "Bed_Toilet")]
    events += [(9, -1.4, "Sleep", 1.4), (9, 2.5, "Sleep", 4.5)]
    assert day(events, 9).start == at(9, -1.4)


def test_days_of_one_trouble_are_all_alerts_and_one_incident():
    log = log_of(home(28, trips=lambda day: 5 + day % 2 if 9 <= day < 13 else 1))
    assert [day(log, number).severity for number in range(9, 14)] == ["alert"] * 4 + [None]
    (incident,) = narrative.incidents(log, domain="adl")
    assert incident.paragraphs == (
        "Alert: on 4 nights in a row, from Tuesday 12 March to Friday 15 March, the person went "
        "from bed to the toilet 5 to 6 times (usually once).",
    )
    assert (incident.over, incident.start.date(), incident.end.date()) == (
        True,
        at(8, 0).date(),
        at(12, 0).date(),
    )
    assert not narrative.incidents(log, domain="adl", day="2024-03-25")


def test_incidents_come_in_time_order_or_by_what_matters():
    gone = [
        (5, "Lunch"),
        *((d, meal) for d in (20, 21) for meal in ("Breakfast", "Lunch", "Dinner")),
    ]
    log = log_of(home(70, without=gone))
    for most, expected in ((None, [9, 24]), (2, [24, 9])):
        told = narrative.incidents(log, domain="adl", most_unusual=most)
        assert [incident.start.day for incident in told] == expected


def test_days_away_are_not_days_without_food():
    events = [e for e in home(40) if not (20, 10) < (e[0], e[1]) < (24, 11.5)]
    assert [day(events, number).severity for number in (21, 22, 23)] == ["note"] * 3


@pytest.mark.parametrize(
    ("last", "now", "severity"),
    [(8.5, 9.9, None), (8.5, 14, "alert"), (19, 22, None), (19, 31, "alert"), (8.5, 400, "alert")],
)
def test_a_silence_is_judged_against_those_from_the_same_hour(last, now, severity):
    log = log_of(e for e in home() if (e[0], e[1]) <= (23, last))
    story = narrative.narrate(log, domain="adl", now=at(23, now))[-1]
    assert story.severity == severity
    assert [fact.end for fact in alerting(story)[:1]] == [at(23, now)] * bool(severity)
    assert narrative.overview(log, domain="adl", now=at(23, now))[0].severity == severity


def test_with_dates_alone_today_is_not_yet_silent():
    log = log_of((number, 0, "pill") for number in range(30))
    today, tomorrow = (narrative.narrate(log, now=at(d, 15), day="last")[0] for d in (30, 31))
    assert (today.severity, tomorrow.severity) == (None, "alert")
    assert "hour" not in tomorrow.text


def test_going_out_in_the_night_is_an_alert():
    events = [*home(40), (25, 3.5, "Leave_Home", 0.01), (25, 4.5, "Enter_Home", 0.01)]
    assert [(fact.label, fact.start) for fact in alerting(day(events, 25))] == [
        ("Leave_Home", at(25, 3.5))
    ]


def test_a_closed_weekend_is_no_silence():
    log = log_of(event for event in clockwork(40) if event[0] % 7 < 5)
    sunday, monday = (narrative.narrate(log, now=at(d, 20), day="last")[0] for d in (41, 43))
    assert (sunday.severity, monday.severity) == (None, "alert")


def test_now_leaves_out_what_came_later():
    events = home(without=[(20, "Morning_Pills")])
    stories = narrative.narrate(log_of(events), domain="adl", now=at(20, 7.5))
    assert (stories[-1].date, stories[-1].severity) == (at(20, 0).date(), None)
    assert day(events, 20, now=at(20, 13)).facts[0].not_yet


def test_a_month_tells_its_days():
    log = log_of(home(60, without=[(35, "Morning_Pills")]))
    march, april, _ = narrative.narrate(log, domain="adl", period="month")
    assert (april.title, april.end, march.severity) == ("April 2024", at(58, 0), None)
    assert [fact.day for fact in alerting(april)] == [at(35, 0)]


def test_only_an_open_case_is_stuck():
    steps = {f"T{i}": ["open", "fix", "close"][: 2 if i == 7 else 3] for i in range(30)}
    events = [
        (i, 9 + h, step) for i, own in enumerate(steps.values()) for h, step in enumerate(own)
    ]
    log = log_of(events, subjects=[name for name, own in steps.items() for _ in own])
    (stuck,) = narrative.incidents(log, now=at(40, 10))
    assert (stuck.subject, stuck.over, stuck.facts[0].amount) == ("T7", False, 33 * 86400)
    assert narrative.overview(log, now=at(40, 10))[0].facts[1]["worst"] == "T7"


def test_a_glance_at_many_cases_finds_those_that_a_full_ranking_does(monkeypatch):
    log = seeded_logs.process(3, cases=600).log
    ranking = functools.partial(narrative.narrate, log, most_unusual=5)
    quick = [story.subject for story in ranking()]
    monkeypatch.setattr(chapters, "_MOST_CASES_JUDGED_IN_FULL", 1000)
    assert quick == [story.subject for story in ranking()]


@pytest.mark.parametrize("domain", ["adl", None])
def test_the_shared_home_alerts_seldom_but_for_food_and_medication(shared_data, domain):
    real = alert_rates.Home(narrative.read_log(shared_data / "homes/casas_hh115.csv.gz"), domain)
    raised, days = real.untouched()
    assert 0 < raised <= days / 10
    for words in alert_rates.REMOVED.values():
        assert real.without(words, trials=4, seed=0) == (4, 4)


def test_the_shared_cases_of_a_person(case):
    def told(name, **options):
        return narrative.narrate(case(name), domain="adl", **options)[0]

    assert "at 3:25 AM, about 5 hours late" in told("late_bedtime", day="2024-03-16").text
    bedtime = told("bedtime_after_toilet", day="2024-03-16").facts[-1]
    assert (bedtime.role, bedtime.start.time()) == ("retiring", datetime.time(22, 22))
    for date in ("2024-03-21", "2024-03-22"):
        assert "from bed to the toilet 6 times" in told("bad_night", day=date).text
    out, lunch = alerting(told("door", most_unusual=2))
    assert (out.amount // 3600, lunch.kind, lunch.label) == (8, "missing", "Lunch")
    silent = told("silent_after_breakfast", day="last", now="2024-03-21T20:00")
    assert "nothing has been recorded for 11 hours and 40 minutes, since 8:20 AM" in silent.text


def test_the_shared_cases_of_a_process(case):
    (slow,) = narrative.narrate(case("wait_47_days"), most_unusual=1)
    assert (slow.subject, slow.severity, slow.facts[0].amount // 86400) == ("T7", "alert", 47)
    (odd,) = narrative.narrate(case("instead_of_readmission"), subject="P1")
    assert "instead" not in odd.text
    assert "which is the last step 75% of the time" in odd.text
