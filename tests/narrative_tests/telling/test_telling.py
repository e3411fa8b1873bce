"""Sentences that must agree with the rows around them, and with the neighbouring texts."""

import pytest

import narrative
from tests.narrative_tests.logs import at, clockwork, log_of, random_log


def broken_nights():
    events = []
    for day in range(20):
        night = [(day, 0.5, "Sleeping", 7.5)]
        if day == 10:
            night = [(day, 0.5, "Sleeping", 4), (day, 4.6, "Snack", 0.1), (day, 5, "Sleeping", 3)]
        events += [*night, (day, 8.5, "Breakfast", 0.3), (day, 9, "Leaving", 15)]
    return log_of(events)


def test_a_title_names_the_day_on_which_the_person_gets_up():
    stories = narrative.narrate(broken_nights(), domain="adl")
    assert stories[9].title == "Wednesday 13 March 2024"
    for story in stories:
        assert story.title == f"{story.date:%A} {story.date.day} {story.date:%B %Y}"


@pytest.mark.parametrize(
    ("lang", "words"), [("en", "got up for good at"), ("fr", "s'est levée pour de bon à")]
)
def test_getting_up_after_something_done_in_the_night_is_told_as_final(lang, words):
    stories = narrative.narrate(broken_nights(), domain="adl", lang=lang)
    assert [story.start for story in stories if words in story.text] == [at(10, 0.5)]


@pytest.mark.parametrize(
    ("others", "english", "french"),
    [
        ([], "(never seen near that hour in the history)", "(jamais vu vers cette heure-là dans"),
        ([(3, 2.5, "scan")], "(seen near that hour on only 1 day of", "1 jour seulement dans"),
    ],
)
def test_an_odd_time_with_no_one_usual_range_says_how_odd_it_is(others, english, french):
    events = [(day, hour, "scan") for day in range(90) for hour in (7, 14, 21)]
    log = log_of([*events, *others, (30, 2.5, "scan")])
    for lang, words in (("en", english), ("fr", french)):
        (story,) = narrative.narrate(log, day=at(30, 0).date(), lang=lang)
        assert words in story.text


def test_the_days_with_a_start_near_an_odd_time_agree_with_the_rows():
    checked = 0
    for seed in range(12):
        log = random_log(seed)
        rows = [(start, log.label(i)) for i, start in enumerate(log.starts.tolist())]
        for story in narrative.narrate(log, threshold=0.2):
            for fact in story.facts:
                if fact.get("oddity") != "time" or "weekdays" in fact or "repeats" in fact:
                    continue
                apart = [
                    (start.date(), abs(((start - fact.start).seconds + 43200) % 86400 - 43200))
                    for start, label in rows
                    if label == fact.label and start.date() != story.date
                ]
                least, most = ({day for day, s in apart if s <= 60 * m} for m in (75, 90))
                assert len(least) <= fact.nearby <= len(most)
                checked += 1
    assert checked > 20


def test_a_short_day_of_something_is_set_against_whole_days():
    parts = [[(8, 1), (12, 1), (16, 1)], [(12, 3)]]  # three hours, in three parts or in one
    scans = {day: [(12, 1)] if day == 9 else parts[day % 2] for day in range(30)}
    events = [(day, hour, "scan", hours) for day in scans for hour, hours in scans[day]]
    events += clockwork(30)
    text = narrative.narrate(log_of(events))[9].text
    assert "lasted only 1 hour, against a usual 3 hours a day" in text


def test_the_logs_end_is_not_told_as_a_subjects_last_event():
    events = [e for e in clockwork(11) if e[:2] < (10, 13)]
    log = log_of(
        events + [(day, hour + 0.5, label) for day, hour, label in events],
        subjects=["Ann"] * len(events) + ["Bob"] * len(events),
    )
    ann, bob = narrative.narrate(log, day="last")
    assert ann.paragraphs[-1] == "The log ends at 12:30 PM."
    assert bob.paragraphs[-1] == "This subject's record ends at 12:30 PM."
