"""What a person's overview must not miss, and what it must not say of habits."""

import dataclasses
import datetime

import pytest

import narrative
from tests.narrative_tests.logs import log_of
from tests.narrative_tests.noticing.test_daily_living import claims_of, in_parts
from tests.narrative_tests.noticing.test_severity import home

MEALS = ("Breakfast", "Lunch", "Dinner")


def overview(events, **options):
    return narrative.overview(log_of(events), domain="adl", **options)[0]


def chores(days):
    """Six kinds of housework, each of which triples half way."""
    return [
        (d, 16.2 + c / 3 + i / 10, f"Dust_{'abcdef'[c]}")
        for d in range(days)
        for c in range(6)
        for i in range(1 + 2 * (d >= days // 2))
    ]


def test_a_share_of_days_counts_the_days_at_any_hour():
    doses = [(d, 16.5 if d % 3 == 0 else 21, "Evening meds", 0.02) for d in range(31)]
    told = overview(home(31) + doses)
    (habit,) = (one for one in claims_of(told, "habit") if one.labels == ("Evening meds",))
    assert (habit.share, habit.near) == (1, pytest.approx(2 / 3, abs=0.03))
    assert "around 9 PM (every day, and near that hour on 6" in told.text


def test_a_habit_that_stopped_is_told_as_stopped_and_not_as_a_habit():
    events = home(80, without=[(d, "Read") for d in (3, *range(60, 80))])
    told = overview(events)
    assert told.paragraphs[-1] == (
        "According to the log, they have not read since 2 May 2024; from 4 March 2024 until "
        "then, the habit was recorded on 98% of days."
    )
    assert [one.kind for one in told.claims if getattr(one, "labels", ()) == ("Read",)] == [
        "stopped"
    ]
    assert "n'a pas lu depuis le 2 mai 2024" in overview(events, lang="fr").text


def test_a_pause_like_an_earlier_one_is_no_stop():
    events = home(100, without=[(d, "Read") for d in (*range(30, 38), *range(91, 100))])
    assert not claims_of(overview(events), "stopped")


def test_meals_that_stop_together_are_one_sentence_and_come_first():
    told = overview(home(60, without=[(d, meal) for d in range(50, 60) for meal in MEALS]))
    assert told.paragraphs[0].startswith("No meals have been recorded since 22 April 2024")
    assert "lunch" not in told.text and "No lasting change" not in told.text


def test_a_fall_that_is_spread_over_all_meals_comes_before_any_housework():
    skipped = [(d, MEALS[d % 3]) for d in range(45, 90)]
    events = home(90, without=skipped) + chores(90)
    first = overview(events).paragraphs[0]
    assert "18 April 2024" in first and "meals were recorded twice a day, down from 3" in first
    assert "Dust" not in first
    assert "un repas a été enregistré" in overview(events, lang="fr").paragraphs[0]


def test_a_fall_in_one_meal_is_told_once():
    told = overview(home(90, without=[(d, "Lunch") for d in range(40, 90) if d % 3]) + chores(90))
    assert "had lunch" in told.paragraphs[0] and "meals" not in told.text


def test_a_meal_logged_in_more_parts_is_no_change_in_meals():
    told = overview(in_parts(home(80), lambda day: 5 if day < 40 else 1))
    assert told.paragraphs[-1] == "No lasting change was found."


def departed():
    """An ambulance comes twice, and only others are seen after day 59."""
    visits = [(d, hour, "g1.cleaning", 0.5) for d in range(60, 70) for hour in (3, 9, 14, 20)]
    return [*home(60), *chores(60), (20, 9.2, "Ambulance"), (59, 20, "Ambulance"), *visits]


def test_the_end_of_activity_and_an_emergency_come_before_any_housework():
    events = [one for one in departed() if one[:2] != (59, 20)] + [(41, 9.2, "Ambulance")]
    told = overview(events)
    assert told.paragraphs[0] == (
        "According to the log, the person has not shown any activity since 2 May 2024, although "
        "the log goes on until 12 May 2024. Between those dates, this record holds only "
        "“g1.cleaning”. “Ambulance” was recorded on 24 March 2024 and on 14 April 2024."
    )
    # The days of the cleaners alone are not days on which the person skipped lunch.
    assert not claims_of(told, "stopped") and "% of days" not in told.text
    assert "n'a pas eu d'activité depuis le 2 mai 2024" in overview(events, lang="fr").text
    assert "Ambulance" not in overview(events, ignore="emergency").text


def test_one_resident_may_fall_silent_while_the_others_go_on():
    ann, bob = home(40), home(30)
    log = log_of(ann + bob, subjects=["Ann"] * len(ann) + ["Bob"] * len(bob))
    told = {one.subject: one for one in narrative.overview(log, domain="adl")}
    assert not claims_of(told["Ann"], "activity_ends")
    assert "Bob has not shown any activity since 2 April 2024" in told["Bob"].paragraphs[0]


def test_many_emergencies_are_counted():
    told = overview(home(40) + [(d, 9.2, "Fall") for d in range(3, 40, 6)])
    assert "“Fall” was recorded on 7 days, of which the last was 12 April 2024." in told.text


def test_each_landmark_fails_when_it_is_falsified():
    events = [one for one in departed() if one[2] != "Read" or one[0] < 40]
    claims = {one.kind: one for one in overview(events).claims}
    day = datetime.timedelta(1)
    for kind, names in {
        "activity_ends": ("time", "until", "labels"),
        "occurred": ("dates",),
        "stopped": ("first", "last", "share", "days_since"),
    }.items():
        for name in names:
            value = getattr(claims[kind], name)
            step = day if isinstance(value, datetime.date) else 1
            wrong = value[1:] if isinstance(value, tuple) else value + step
            assert not dataclasses.replace(claims[kind], **{name: wrong}).holds(), (kind, name)


def test_the_shared_home_opens_with_what_a_carer_must_know(shared_data):
    log = narrative.read_log(shared_data / "homes/casas_hh115.csv.gz")
    first = narrative.overview(log, domain="adl")[0].paragraphs[0]
    for words in ("activity since 19 April 2012", "“paramedics”", "ate their breakfast"):
        assert words in first
