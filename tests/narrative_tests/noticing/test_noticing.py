import numpy as np
import pytest

import narrative
from narrative.domains import Domain, label_key
from narrative.domains.domain import EventType
from narrative.examples import SIMULATED_HOUSEHOLD
from narrative.noticing.events.tails import chance_of_at_least
from tests.narrative_tests.logs import (
    at,
    clockwork,
    household,
    is_ordinary,
    log_of,
    rows_of,
    unusual,
)
from tests.simulators.household import BAD_DAY, example_csv
from tests.trials import planted_changes


def day(log, number, routine=None, **options):
    (story,) = narrative.narrate(log, routine, day=at(number, 0).date(), **options)
    return story


def only(story):
    (fact,) = (fact for fact in story.facts if fact.unusual)
    return fact


def test_the_bad_day_of_the_shipped_example():
    assert SIMULATED_HOUSEHOLD.read_text().splitlines()[:2] == example_csv().splitlines()[:2]
    (story,) = narrative.narrate(
        narrative.read_log(SIMULATED_HOUSEHOLD), domain="adl", most_unusual=1
    )
    assert story.date == at(BAD_DAY, 0).date()
    wanted = {("duration", "Sleeping"), ("missing", "Dinner"), ("count", "Toileting")}
    assert wanted <= set(unusual(story))


def test_an_ordinary_day_is_short_and_says_so():
    story = day(log_of(clockwork(20)), 9)
    assert (is_ordinary(story), story.surprise, story.unusual) == (True, 0, False)
    assert "ordinary" in story.text
    assert [fact.label for fact in story.facts] == ["open", "close"]


def test_a_missing_event_is_counted_against_the_other_days():
    events = [e for e in clockwork(20) if e not in [(9, 12, "backup"), (3, 12, "backup")]]
    fact = next(f for f in day(log_of(events), 9).facts if f.kind == "missing")
    assert (fact.label, fact.start, fact.seen) == ("backup", None, (18, 19))
    assert "18 of 19" in fact.reason


def test_a_period_is_no_part_of_its_own_routine():
    log = log_of([*clockwork(20), *[(9, 13 + i / 100, "alarm") for i in range(50)]])
    fact = only(day(log, 9))
    assert (fact.oddity, fact.repeats, fact.seen) == ("new", 50, (0, 19))


def test_holding_out_equals_mining_without_the_period():
    log = household(30, bad_day=29)
    own = day(log, 29)
    without = narrative.mine(log.take(np.delete(np.arange(len(log)), rows_of(log, 29))))
    assert unusual(own)
    assert day(log, 29, without).to_dict()["facts"] == own.to_dict()["facts"]


def test_earlier_only_does_not_look_ahead():
    log = log_of([*clockwork(30), *[(d, 14, "audit") for d in range(10, 30)]])
    assert not day(log, 10).unusual
    assert only(day(log, 10, earlier_only=True)).seen == (0, 10)
    assert day(log, 3, earlier_only=True).details["short_history"] == 3


def test_a_short_history_judges_nothing():
    story = day(log_of([*clockwork(4), (2, 3, "alarm")]), 2)
    assert (story.details["short_history"], is_ordinary(story), story.unusual) == (3, False, False)


def test_repeats_at_an_odd_hour_are_grouped():
    log = log_of([*clockwork(20), *[(9, 2 + i / 10, "backup") for i in range(4)]])
    facts = {fact.kind: fact for fact in day(log, 9).facts if fact.unusual}
    assert (facts["event"].oddity, facts["event"].repeats) == ("time", 4)
    assert facts["event"].usual.low == 12 * 3600
    assert (facts["count"].amount, facts["count"].usual.high) == (5, 1)


def test_one_dose_where_there_are_always_two():
    events = [*clockwork(20), *[(d, h, "dose") for d in range(20) for h in (9, 18)]]
    events.remove((9, 18, "dose"))
    assert ("count", "dose") in unusual(day(log_of(events), 9))


def test_an_open_day_misses_only_what_was_due():
    today = [(20, 8, "open"), (20, 14, "open")]
    story = day(log_of([*clockwork(20), *today]), 20)
    missing = [fact for fact in story.facts if fact.kind == "missing"]
    assert [(fact.label, fact.not_yet) for fact in missing] == [("backup", True)]
    assert story.details["recorded_until"] == at(20, 14)


def test_a_log_that_stops_just_before_bed_says_so():
    log = household(30)
    bedtime = day(log, 20, domain="adl").facts[-1]
    assert bedtime.label == "Sleeping"
    *_, before, last = narrative.narrate(
        log.take(log.starts < np.datetime64(bedtime.start)), domain="adl"
    )
    assert (before.details["recorded_until"], last.date) == (None, at(20, 0).date())
    assert "The log ends at" in last.text
    assert "ordinary day" not in last.text


def test_a_log_that_starts_late_misses_nothing_before_it():
    story = day(log_of(clockwork(20)[2:]), 0)
    assert (story.details["recorded_from"], story.unusual) == (at(0, 16), False)


@pytest.mark.parametrize("domain", [None, "adl"])
def test_a_gap_is_told_as_a_gap(domain):
    log = household()
    log = log.take(
        (log.starts < np.datetime64(at(9, 11))) | (log.starts > np.datetime64(at(12, 15)))
    )
    for number in range(9, 13):
        story = day(log, number, domain=domain)
        assert len(story.details["gaps"]) == 1
        assert story.unusual
        assert not [fact for fact in story.facts if fact.kind in ("missing", "count")]


def test_a_sleepless_night_is_missing_and_does_not_merge_two_days():
    log = household()
    night = rows_of(log, 9, domain="adl")[0]
    story = day(log.take(np.delete(np.arange(len(log)), night)), 9, domain="adl")
    assert ("missing", "Sleeping") in unusual(story)
    assert "count" not in [fact.kind for fact in story.facts]


def test_weekends_are_neither_gaps_nor_missing_everything():
    events = [event for event in clockwork(42) if event[0] % 7 < 5]
    assert not any(story.unusual for story in narrative.narrate(log_of(events)))
    events.remove((16, 12, "backup"))
    fact = next(f for f in day(log_of(events), 16).facts if f.kind == "missing")
    assert (fact.seen, fact.weekdays) == ((29, 29), (0, 1, 2, 3, 4))


def test_a_silent_workday_is_a_gap_although_weekends_are_longer():
    events = [event for event in clockwork(42) if event[0] % 7 < 5 and event[0] != 16]
    story = day(log_of(events), 16)
    assert [(gap["start"], gap["end"]) for gap in story.details["gaps"]] == [
        (at(15, 20), at(17, 8))
    ]
    assert not story.facts


def test_a_weekly_event_is_expected_on_its_weekday_alone():
    tuesdays = [(d, 10, "bins") for d in range(1, 70, 7) if d != 29]
    log = log_of([*clockwork(70), *tuesdays, (31, 10, "bins")])
    assert only(day(log, 29)).weekdays == (1,)
    assert not day(log, 30).unusual
    assert not day(log, 36).unusual


def test_an_event_at_a_weekend_that_belongs_to_weekdays():
    log = log_of([*clockwork(42), *[(d, 10, "commute") for d in range(42) if d % 7 < 5 or d == 19]])
    assert only(day(log, 19)).oddity == "weekday"


def test_aliases_of_one_type_stand_in_for_each_other():
    backup = EventType(name="backup")
    domain = Domain(types={label_key(name): backup for name in ("backup", "manual backup")})
    events = [(9, 12, "manual backup") if e == (9, 12, "backup") else e for e in clockwork(20)]
    assert not day(log_of(events), 9, domain=domain).unusual
    assert ("missing", "backup") in unusual(day(log_of(events), 9))


def test_a_drift_is_told_in_the_weekly_text_and_steady_weeks_have_none():
    def drifts(log):
        stories = narrative.narrate(log, domain="adl", period="week")
        return [fact for story in stories for fact in story.facts if "drift" in fact]

    last = [fact for fact in drifts(household(56, sleep_drift=2)) if fact.label == "Sleeping"][-1]
    assert last.kind == "duration"
    assert (last.amount - last.drift["before"]) / 60 == pytest.approx(
        14 * (last.drift["weeks"] - 1), abs=30
    )
    assert not drifts(household(140))


def test_a_higher_threshold_tells_more():
    log = household()
    sizes = [
        sum(len(unusual(story)) for story in narrative.narrate(log, domain="adl", threshold=p))
        for p in (0, 0.02, 0.1, 0.4)
    ]
    assert 0 == sizes[0] < sizes[1] < sizes[2] < sizes[3]


def test_many_labels_by_chance_alone_give_few_facts():
    rng = np.random.default_rng(0)
    weights = 1 / np.arange(1, 121)
    codes = rng.choice(120, 6000, p=weights / weights.sum())
    times = np.sort(rng.uniform(0, 30 * 24, 6000))
    log = log_of((0, hour, f"code {code}") for hour, code in zip(times, codes, strict=True))
    assert np.median([len(unusual(story)) for story in narrative.narrate(log)]) <= 3


def test_a_tail_falls_with_the_value_and_one_other_outlier_does_not_hide_it():
    nights = np.array([7.0, 7.5, 7.5, 8, 8, 8, 8, 8.5, 8.5, 8.5, 9, 9])
    chances = [chance_of_at_least(hours, nights, least_scale=0.5) for hours in (8, 9, 10, 14)]
    assert chances == sorted(chances, reverse=True)
    assert chance_of_at_least(14, np.append(nights, 15), least_scale=0.5) < 0.001


def check_planted_changes(source):
    planter = planted_changes.Planter(
        source, planted_changes.STRENGTHS["full"], np.random.default_rng(0)
    )
    for kind in planted_changes.KINDS:
        changes = list(planter.changes(kind, 20))
        assert len(changes) == 20
        assert planted_changes.recall(source, changes, paper=False) >= 19, kind
    assert np.median(planted_changes.unusual_facts(source, paper=False)) <= 3


def test_planted_changes_in_a_simulated_log():
    check_planted_changes(planted_changes.Source("simulated", household(60, seed=2), "adl"))


@pytest.mark.parametrize("index", [1, 2, 3])
def test_planted_changes_in_real_logs(shared_data, index):
    source = planted_changes.sources(shared_data)[index]
    check_planted_changes(source)
    if source.domain:
        sleeps = planted_changes.long_sleeps(source)
        assert planted_changes.recall(source, sleeps, paper=False) == len(sleeps) > 10
