import json
from pathlib import Path

import pytest

import narrative
from narrative import InputError, Routine
from tests.narrative_tests.logs import clockwork, is_ordinary, log_of, random_log, unusual

# Saved by the first release, from ten days of `clockwork`. It must never be rewritten.
VERSION_1 = Path(__file__).parent / "fixtures/routine_v1.json"
TODAY = [(30, 8, "open"), (30, 16, "report"), (30, 20, "close")]


def test_version_1_still_opens():
    routine = Routine.load(VERSION_1)
    (story,) = narrative.narrate(log_of(TODAY), routine)
    assert [(f.label, f.seen) for f in story.facts if f.kind == "missing"] == [("backup", (10, 10))]
    assert routine.rules() == narrative.mine(log_of(clockwork(10))).rules()


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("options", [{"threshold": 0.2}, {"preset": "paper"}])
def test_a_saved_routine_tells_the_same_stories(tmp_path, seed, options):
    log = random_log(seed, subjects=1 + seed % 2)
    narrative.mine(log).save(tmp_path / "routine.json")
    told = (
        [story.to_dict() for story in narrative.narrate(log, routine, domain="adl", **options)]
        for routine in (None, Routine.load(tmp_path / "routine.json"))
    )
    assert next(told) == next(told)


def test_a_history_that_holds_the_period_leaves_it_out():
    log = log_of([*clockwork(10), (5, 3, "alarm")])
    one_day = log_of([event for event in [*clockwork(10), (5, 3, "alarm")] if event[0] == 5])
    assert unusual(narrative.narrate(one_day, narrative.mine(log))[0]) == [("event", "alarm")]


def test_a_history_may_spell_labels_otherwise():
    today = log_of((30, hour, label.upper()) for _, hour, label in clockwork(1))
    assert is_ordinary(narrative.narrate(today, Routine.load(VERSION_1))[0])


def test_a_subject_that_the_history_lacks_is_not_judged_by_another():
    history = narrative.mine(log_of(clockwork(10), subjects=["Ann"] * 40))
    (story,) = narrative.narrate(log_of(TODAY, subjects=["Bo"] * 3), history)
    assert (story.details["short_history"], story.unusual) == (0, False)


def test_a_history_of_several_subjects_needs_a_subject_column():
    history = narrative.mine(log_of(clockwork(10), subjects=["Ann", "Bo"] * 20))
    with pytest.raises(InputError, match="subject_column"):
        narrative.narrate(log_of(TODAY), history)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "version 2.*Upgrade"),
        ({"version": "one"}, "damaged"),
        ({"format": "other"}, "not a saved routine"),
        ({"labels": ["open"]}, "not in the list"),
        ({"labels": [1, 2, 3, 4]}, "not text"),
        ({"subjects": [{"name": ""}]}, "lacks 'labels'"),
        ({"subjects": [{"name": "", "labels": [0], "starts": [], "durations": []}]}, "length"),
        ({"subjects": [{"name": "", "labels": [0], "starts": [0], "durations": [-1]}]}, "range"),
        ({"subjects": 3}, "damaged"),
    ],
)
def test_a_damaged_or_newer_routine_is_refused(tmp_path, change, message):
    path = tmp_path / "routine.json"
    path.write_text(json.dumps(json.loads(VERSION_1.read_text()) | change))
    with pytest.raises(InputError, match=message):
        Routine.load(path)


def test_a_cut_off_routine_is_refused(tmp_path):
    (tmp_path / "routine.json").write_text(VERSION_1.read_text()[:200])
    with pytest.raises(InputError, match="not valid JSON"):
        Routine.load(tmp_path / "routine.json")


def test_a_history_that_runs_up_to_the_day_shows_that_its_first_event_is_missing():
    history = narrative.mine(log_of(clockwork(30)))
    (story,) = narrative.narrate(log_of(clockwork(31)[-3:]), history)
    assert (unusual(story), story.details["recorded_from"]) == ([("missing", "open")], None)
    (later,) = narrative.narrate(log_of(clockwork(40)[-3:]), history)
    assert (unusual(later), later.details["recorded_from"].hour) == ([], 12)
