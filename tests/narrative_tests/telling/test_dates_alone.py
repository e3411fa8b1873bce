"""A log with dates but no times of day shows no hour, and no order within a date."""

import re

import pytest

import narrative
from tests.narrative_tests.logs import clockwork, log_of

CLOCK = re.compile(r"\d:\d\d|\b[AP]M\b|\d\sh\b|minute|hour|heure|second")
ORDER = re.compile(
    r"(?i)\b(then|later|after\w*|earlier|first|last|finally|as usual|unexpectedly|instead"
    r"|puis|ensuite|plus t\w+|après|d'abord|enfin|premier|dernier|comme|inattendue?|au lieu)\b"
)


def diary(days):
    labels = ("Breakfast", "Showering", "Sleeping", "pill")
    events = [(day, 0, label) for day in range(days) for label in labels if not 14 <= day < 19]
    odd = [(1, 0, "fall"), (1, 0, "doctor"), (1, 0, "doctor"), (2, 0, "Leaving")]
    return log_of(events + odd)


def repairs():
    usual = [(0, "opened", 0), (0, "triaged", 0), (1, "repaired", 24), (4, "closed", 0)]
    slow = [(0, "opened", 0), (1, "escalated", 0), (2, "repaired", 240), (13, "escalated", 0)]
    steps = [(case, *step) for case in range(70) for step in (slow if case == 7 else usual)]
    events = [(case + day, 0, label, hours) for case, day, label, hours in steps]
    return log_of(events, subjects=[f"T{step[0]}" for step in steps])


@pytest.mark.parametrize("lang", ["en", "fr"])
@pytest.mark.parametrize("domain", [None, "adl"])
@pytest.mark.parametrize("preset", [None, "paper"])
def test_no_text_gives_a_time_or_an_order_within_a_date(lang, domain, preset):
    options = {"lang": lang, "domain": domain, "preset": preset}
    days = [*narrative.narrate(diary(24), **options), *narrative.narrate(diary(3), **options)]
    weeks = narrative.narrate(diary(24), period="week", **options)
    cases = narrative.narrate(repairs(), period="case", most_unusual=3, **options)
    assert [story.text for story in days + weeks + cases if CLOCK.search(story.text)] == []
    assert [story.text for story in days if ORDER.search(story.text)] == []


def test_new_events_and_gaps_are_told_by_their_dates():
    stories = narrative.narrate(diary(24))
    assert stories[1].paragraphs == (
        "Some events were of a type absent from the history: “fall” once and “doctor” twice.",
    )
    assert "gap in the recording between Sunday 17 March and Saturday 23 March" in stories[15].text
    french = narrative.narrate(diary(24), lang="fr")[15].text
    assert "entre le dimanche 17 mars et le samedi 23 mars" in french


def test_a_short_history_is_summed_up_in_one_list():
    assert narrative.narrate(diary(3))[0].paragraphs[0] == (
        "These events were recorded: “Breakfast” once, “Showering” once, “Sleeping” once and "
        "“pill” once."
    )


def test_a_case_is_counted_in_days_and_has_a_first_event_only_if_its_dates_show_one():
    stories = narrative.narrate(repairs(), period="case")
    tied, slow = stories[0], stories[7]
    assert slow.title == "Case T7, from Monday 11 March 2024 to Sunday 24 March 2024"
    assert "on Wednesday 13 March, “repaired” lasted 10 days, against a usual 1 day." in slow.text
    plain = narrative.narrate(repairs(), period="case", threshold=0)[7]
    assert "The first event was “opened”, on Monday 11 March." in plain.text
    assert "first" not in tied.text and "The last event was “closed”" in tied.text


def test_no_hour_is_odd_where_either_log_has_dates_alone():
    timed = clockwork(60)
    dated = [(day, 0, label) for day, _, label in timed]
    for history, told in ((timed, dated), (dated, timed)):
        routine = narrative.mine(log_of(history[:200]))
        stories = narrative.narrate(log_of(told[200:]), routine)
        assert not [f for story in stories for f in story.facts if f.get("oddity") == "time"]


@pytest.mark.parametrize("options", [{"day_start": 4}, {"period": "sleep"}])
def test_dates_cannot_be_cut_at_an_hour(options):
    with pytest.raises(narrative.InputError, match="no times of day"):
        narrative.narrate(diary(10), domain="adl", **options)
