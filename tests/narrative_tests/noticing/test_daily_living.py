"""Doses, days without life, sleep out of bed, meals in parts, and how seldom notes come."""

import dataclasses
from pathlib import Path

import numpy as np
import pytest

import narrative
from narrative.domains import load_domain
from narrative.domains.loading import parse_domain
from narrative.planning import noteworthy
from tests.narrative_tests.logs import at, is_ordinary, log_of
from tests.narrative_tests.noticing.test_severity import alerting, day, home


def claims_of(story, kind):
    return [claim for claim in story.claims if claim.kind == kind]


def test_each_regular_dose_is_needed():
    evenings = [(d, 21, "Bedtime_Insulin", 0.02) for d in range(50) if d not in (8, 20, 33)]
    story = day(home(50) + evenings, 20)
    assert [(one.label, one.concern) for one in alerting(story)] == [
        ("Bedtime_Insulin", "medication")
    ]
    assert day(home(50) + evenings, 20, ignore="Bedtime_Insulin").severity is None


def test_a_dose_that_is_often_skipped_is_no_alert():
    evenings = [(d, 21, "Evening_Pills", 0.02) for d in range(50) if d % 3]
    assert day(home(50) + evenings, 21).severity is None


@pytest.mark.parametrize("doses", [2, 3, 4])
def test_one_dose_fewer_under_one_label_is_an_alert(doses):
    hours = (13.2, 17, 21)[: doses - 1]
    more = [(d, h, "Morning_Pills", 0.02) for d in range(40) for h in hours if (d, h) != (9, 13.2)]
    (fact,) = alerting(day(home(40) + more, 9))
    assert (fact.amount, fact.usual.low) == (doses - 1, doses)


@pytest.mark.parametrize(("hour", "severity"), [(21.2, "note"), (13.5, "alert")])
def test_a_dose_under_a_wider_label_counts_only_at_its_hour(hour, severity):
    evenings = [(d, 21, "Evening meds", 0.02) for d in range(30) if d != 9]
    events = [*home(30), *evenings, (9, hour, "Take medicine", 0.02)]
    assert day(events, 9).severity == severity


def silent(since, until, *more):
    """A home with nothing between two hours, which count from the midnight of day 12."""
    kept = (one for one in home(30) if not since < 24 * (one[0] - 12) + one[1] < until)
    return log_of([*kept, *more])


@pytest.mark.parametrize(
    ("since", "until", "start", "told_on"), [(7, 22, 7, 12), (9, 46, 8.52, 12), (20, 46, 19.5, 13)]
)
def test_a_day_at_home_with_no_sign_of_life_is_one_alert(since, until, start, told_on):
    log = silent(since, until)
    told = [(one.date, f) for one in narrative.narrate(log, domain="adl") for f in alerting(one)]
    ((date, fact),) = (one for one in told if one[1].kind == "silence")
    assert (date, fact.start) == (at(told_on, 0).date(), at(12, start))
    assert "gap in the recording" not in day(log, told_on).text
    (incident,) = narrative.incidents(log, domain="adl")
    assert [one.kind for one in incident.facts].count("silence") == 1


@pytest.mark.parametrize(
    ("row", "severity"),
    [
        ((12, 7.2, "Leave_Home", 0.01), "note"),
        ((12, 7.2, "R1_Outside", 0.01), "note"),
        ((12, 22.2, "Enter_Home", 0.01), "note"),
        ((12, 7.2, "Enter_Home", 0.01), "alert"),
        ((12, 7.2, "Nurse", 0.2), "alert"),
    ],
)
def test_a_silence_is_no_alert_if_the_door_explains_it(row, severity):
    story = day(silent(7, 22, row), 12, ignore="going_out")
    assert ("silence" in [one.kind for one in alerting(story)]) == (severity == "alert")


def test_a_past_silence_and_one_that_goes_on_are_two_incidents():
    log = log_of(
        one for one in home(30) if one[0] < 28 or (one[0], one[2]) in {(28, "Sleep"), (29, "Sleep")}
    )
    told = narrative.incidents(log, domain="adl", now=at(29, 20))
    silences = [fact for one in told for fact in alerting(one) if fact.kind == "silence"]
    assert [(one.start, one.end) for one in silences] == [
        (at(28, 7), at(29, -1.4)),
        (at(29, 7), at(29, 20)),
    ]


def test_an_unrecorded_night_is_not_a_day_without_life():
    assert "silence" not in [one.kind for one in day(silent(-2, 7), 12).facts]


def night(*rows):
    """A home whose night before day 9 is these rows."""
    return [one for one in home(trips=lambda _: 0) if (one[0], one[2]) != (9, "Sleep")] + [*rows]


@pytest.mark.parametrize("period", ["sleep", "day"])
@pytest.mark.parametrize(
    "rows",
    [
        [(9, -1.5, "Sleep_on_sofa", 5), (9, 3.6, "Sleep", 3)],
        [(9, -1.4, "Sleep", 3), (9, 2, "Nap", 5)],
        [(9, -1.4, "Sleep", 1.5), (9, 0.2, "R1_Doze", 5), (9, 5.5, "Sleep", 1.5)],
    ],
)
def test_sleep_out_of_bed_is_part_of_its_night(rows, period):
    story = day(night(*rows), 9, period=period)
    assert not alerting(story) and "only" not in story.text
    assert "slept for 8 hours (including 5 hours out of bed)" in story.text


def test_a_night_that_is_short_in_all_is_still_an_alert():
    story = day(night((9, 2, "Nap", 1), (9, 3.1, "Sleep", 2), (9, 14, "Nap", 1)), 9)
    (claim,) = claims_of(story, "duration")
    assert (story.severity, claim.amount, claim.elsewhere) == ("alert", 3 * 3600, 3600)
    assert not dataclasses.replace(claim, elsewhere=1800).holds()
    assert not dataclasses.replace(claim, naps=()).holds()
    french = day(night((9, 2, "Nap", 1), (9, 3.1, "Sleep", 2)), 9, lang="fr")
    assert "3 heures (dont 1 heure hors du lit)" in " ".join(french.text.split())


def test_a_nap_that_overlaps_the_night_is_not_counted_twice():
    assert "out of bed" not in day(night((9, -1.4, "Sleep", 8.4), (9, 1, "Nap", 4)), 9).text


@pytest.mark.parametrize(("hours", "severity"), [(8, "note"), (1, "alert")])
def test_a_whole_night_on_the_sofa_is_not_a_night_without_sleep(hours, severity):
    assert day(night((9, -1, "Sleep_Out_Of_Bed", hours)), 9).severity == severity


def in_parts(events, parts):
    """Each lunch in as many rows as `parts` gives for its day, and as long in all."""
    rest = [one for one in events if one[2] != "Lunch"]
    lunches = [(one[0], one[1], parts(one[0])) for one in events if one[2] == "Lunch"]
    return rest + [(d, h + i / n, "Lunch", 0.5 / n) for d, h, n in lunches for i in range(n)]


@pytest.mark.parametrize(("usual", "odd"), [(1, 5), (5, 1)])
def test_the_parts_of_one_meal_are_one_meal(usual, odd):
    story = day(in_parts(home(), lambda number: odd if number == 9 else usual), 9)
    assert not claims_of(story, "count") and not alerting(story)


def test_separate_meals_are_counted_without_their_parts():
    for label, words in (("Snack", "had a snack 5 times"), ("R1_Eat", "5 times in 10 parts")):
        daily = [(d, 16.5, label, 0.05) for d in range(24) if d != 9]
        many = [(9, h + part, label, 0.05) for h in np.arange(14, 19) for part in (0.2, 0.3)]
        story = day(home() + daily + many, 9)
        (claim,) = claims_of(story, "count")
        assert words in story.text and (claim.amount, claim.rows) == (5, 10)
        assert not dataclasses.replace(claim, amount=10, rows=None).holds()


def test_rows_with_dates_alone_are_never_parts():
    events = [(d, 0, "Snack") for d in range(24) for _ in range(9 if d == 9 else 2)]
    assert [claim.amount for claim in claims_of(day(events, 9), "count")] == [9]


def test_a_day_does_not_say_that_a_stopped_habit_goes_on():
    events = home(120, without=[(d, "Read") for d in range(113, 120)])
    assert "although they do so on" in day(events, 114).text
    story = day(events, 118)
    assert "did not read; the habit was last recorded on Monday 24 June 2024" in story.text
    (claim,) = claims_of(story, "missing")
    assert not dataclasses.replace(claim, last=at(111, 0).date()).holds()
    assert "dernière fois le lundi 24 juin 2024" in day(events, 118, lang="fr").text


@pytest.fixture(scope="module")
def busy():
    """Twelve chores of erratic length, and one day of reading that is far out."""
    rng = np.random.default_rng(0)
    chores = [
        (d, 13.2 + c / 8, f"chore{c}", 0.02 * rng.lognormal(0, 0.6))
        for d in range(100)
        for c in range(12)
        if rng.random() < 0.96
    ]
    return log_of([*home(100, without=[(50, "Read")]), (50, 15, "Read", 3.9), *chores])


def test_notes_come_on_few_days_and_the_most_surprising_stay(busy, monkeypatch):
    told = narrative.narrate(busy, domain="adl")
    assert 5 <= sum(one.severity is not None for one in told) < 25
    assert "read for 3 hours and 54 minutes" in day(busy, 50).text
    monkeypatch.setattr(noteworthy, "_FEWEST_DAYS", 1000)
    assert sum(one.severity is not None for one in narrative.narrate(busy, domain="adl")) > 35


def test_a_history_sets_the_same_bar_and_a_threshold_lifts_it(busy):
    own = narrative.narrate(busy, domain="adl")
    judged = narrative.narrate(busy, narrative.mine(busy), domain="adl")
    assert [one.severity for one in own] == [one.severity for one in judged]
    every = narrative.narrate(busy, domain="adl", threshold=0.05)
    assert sum(map(is_ordinary, every)) < sum(map(is_ordinary, own)) - 15


def test_the_shared_home_has_something_to_tell_on_under_one_day_in_four(shared_data):
    told = narrative.narrate(
        narrative.read_log(shared_data / "homes/casas_hh115.csv.gz"), domain="adl"
    )
    assert sum(one.severity is not None for one in told) < len(told) / 4


def test_the_shared_cases(shared_data):
    def told(name, date):
        log = narrative.read_log(shared_data.parent / "cases/incidents" / name)
        return narrative.narrate(log, domain="adl", day=date)[0]

    assert [one.label for one in alerting(told("missed_dose.csv", "2024-04-10"))] == [
        "morning_meds"
    ]
    assert [one.amount // 3600 for one in alerting(told("silent_day.csv", "2024-03-21"))] == [16]
    sofa = told("sofa.csv", "2024-03-22")
    assert sofa.severity == "note" and "slept for 7 hours and 18 minutes" in sofa.text


def test_a_domain_says_all_of_this_and_python_none():
    adl = load_domain("adl")
    concerns = [dataclasses.replace(one, each=False) for one in adl.concerns]
    nothing = parse_domain("version = 1", "d.toml")
    bare = dataclasses.replace(adl, concerns=concerns, away=nothing.away)
    assert day(silent(7, 22), 12, domain=bare).severity == "note"
    evenings = [(d, 21, "Insulin", 0.02) for d in range(50) if d not in (8, 20, 33)]
    assert day(home(50) + evenings, 20, domain=bare).severity == "note"


def test_the_stored_domain_of_version_2_still_opens():
    """Never make that file again."""
    stored = Path(__file__).parents[2] / "released/version_2/adl.toml"
    assert day(silent(7, 22), 12, domain=stored).severity == "alert"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[presence.away]\nunless = ["a"]', "presence.away: it matches nothing"),
        ('[presence.gone]\nwords = ["a"]', "presence.gone: unknown key"),
        ('[watch.x]\nwords = ["a"]\neach = "yes"', "watch.x.each"),
        ('[watch.x]\nwords = ["a"]\nparts_within_minutes = -1', "number of minutes"),
    ],
)
def test_a_bad_key_of_version_2_is_refused(text, message):
    with pytest.raises(narrative.InputError, match=message):
        parse_domain(f"version = 2\n{text}", "d.toml")
