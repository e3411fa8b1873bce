"""Mined rules decide what is news in a case."""

import dataclasses

import pytest

import narrative
from tests.narrative_tests.logs import at, log_of, unusual
from tests.simulators import seeded_logs
from tests.trials import hdfs

PLAIN, EXPORT = "Open Work Close", "Open Start Finish Work Close"
UNFINISHED = "Open Start Work Close"


def cases(*groups):
    """From pairs of a number and a path. A case starts each day, and its steps take a minute."""
    paths = [path.split() for count, path in groups for _ in range(count)]
    events = [(n, 9 + i / 60, step) for n, path in enumerate(paths) for i, step in enumerate(path)]
    log = log_of(events, subjects=[f"c{day}" for day, *_ in events])
    return dataclasses.replace(log, subjects_are_cases=True)


def first_story(log, **options):
    (story,) = narrative.narrate(log, subject="c0", **options)
    return story


def kinds(story):
    return {kind for kind, _ in unusual(story)}


@pytest.fixture(scope="module")
def exports():
    return cases((2, UNFINISHED), (38, EXPORT), (60, PLAIN))


@pytest.mark.parametrize(
    ("lang", "words"),
    [
        ("en", "Alert: “Start” was recorded without “Finish”, which usually goes with it"),
        ("en", "as it did 38 times in 39."),
        ("fr", "38 fois sur 39."),
    ],
)
def test_a_broken_rule_is_an_alert_with_its_record(exports, lang, words):
    assert words in first_story(exports, lang=lang).text


def test_only_the_cases_that_break_it_are_incidents(exports):
    assert hdfs.alerted(exports) == {"c0", "c1"}
    with hdfs.without_rules():
        assert hdfs.alerted(exports) == set()


def test_a_breach_is_drawn(exports):
    story = first_story(exports)
    assert "Finish" in story.to_dot()
    assert "Finish" in story._repr_html_()


def test_a_breach_with_other_figures_does_not_hold(exports):
    (claim,) = (one for one in first_story(exports).claims if one.kind == "broken_rule")
    assert claim.to_json() == {
        "kind": "broken_rule",
        "label": "Finish",
        "given": "Start",
        "seen": [38, 39],
    }
    for wrong in ({"seen": (38, 40)}, {"given": "Open"}, {"label": "Work"}):
        assert not dataclasses.replace(claim, **wrong).holds()


def test_a_rule_that_often_fails_gives_a_note_or_nothing():
    story = first_story(cases((4, UNFINISHED), (56, EXPORT), (60, PLAIN)))
    assert (story.severity, "broken_rule" in kinds(story)) == ("note", True)
    assert "broken_rule" not in kinds(
        first_story(cases((12, UNFINISHED), (48, EXPORT), (60, PLAIN)))
    )


def test_a_rule_must_be_significant():
    """Every case with “Start” has “Work”, but so has nearly every other case."""
    log = cases((1, "Open Start Close"), (30, UNFINISHED), (15, "Open Close"), (160, PLAIN))
    assert "broken_rule" not in kinds(first_story(log))


def test_an_open_case_breaks_a_rule_only_once_it_is_overdue():
    log = cases((60, PLAIN), (39, EXPORT), (1, "Open Start"))
    assert hdfs.alerted(log) <= {"c99"}
    (story,) = narrative.narrate(log, subject="c99")
    assert "broken_rule" not in kinds(story)
    (story,) = narrative.narrate(log, subject="c99", now=at(99, 12))
    assert ("broken_rule", "Finish") in unusual(story)


def test_a_saved_routine_gives_the_rules(tmp_path):
    narrative.mine(cases((39, EXPORT), (60, PLAIN))).save(tmp_path / "routine.json")
    log = log_of(
        [(200, 9 + i / 60, s) for i, s in enumerate(UNFINISHED.split())], subjects=["x"] * 4
    )
    (story,) = narrative.narrate(log, narrative.Routine.load(tmp_path / "routine.json"))
    assert story.severity == "alert"
    assert "39 times in 39" in story.text


def test_an_ignored_step_is_in_no_rule(exports):
    for step in ("Start", "Finish"):
        assert "broken_rule" not in kinds(first_story(exports, ignore=[step]))


def test_of_the_steps_that_a_case_never_reached_the_first_is_told():
    log = cases((1, UNFINISHED), (39, "Open Start Finish Send Work Close"), (60, PLAIN))
    assert [one for one in unusual(first_story(log)) if one[0] == "broken_rule"] == [
        ("broken_rule", "Finish")
    ]


def test_an_absence_that_a_rule_expects_is_no_news():
    log = cases((10, "Open Reject Close"), (190, PLAIN))
    assert unusual(first_story(log)) == []
    with hdfs.without_rules():
        assert ("missing", "Work") in unusual(first_story(log))


def test_a_rare_step_excuses_no_absence():
    assert first_story(cases((6, "Open Crash Close"), (494, PLAIN))).severity == "alert"


def test_rare_steps_that_go_together_are_told_by_the_first():
    log = cases((6, "Open Appeal Hear Rule Work Close"), (494, PLAIN))
    assert unusual(first_story(log)) == [("event", "Appeal")]
    assert ("event", "Hear") in unusual(first_story(log, watch=["Hear"]))
    assert ("event", "Hear") in unusual(first_story(log, threshold=0.02))
    alone = cases((1, "Open Appeal Hear Work Close"), (99, PLAIN))
    assert unusual(first_story(alone)) == [("event", "Appeal"), ("event", "Hear")]


def test_a_rare_step_is_an_alert_only_if_it_keeps_no_place():
    early, late = "Open Odd Work Close", "Open Work Odd Close"
    assert first_story(cases((6, early), (494, PLAIN))).severity == "note"
    assert first_story(cases((3, early), (3, late), (494, PLAIN))).severity == "alert"


def test_rules_raise_alerts_in_few_cases_however_many_are_broken():
    paths = (f"Open {a} Close" for n in range(20) for a in (f"E{n} Work", f"Work E{n}"))
    assert 0 < len(hdfs.alerted(cases(*((1, path) for path in paths), (260, PLAIN)))) <= 12


def test_a_burst_of_a_set_size_is_an_alert_only_if_it_is_worse():
    burst, worse = (f"Open {'Work ' * count}Close" for count in (12, 30))
    log = cases((1, worse), (8, burst), (491, PLAIN))
    assert hdfs.alerted(log) == {"c0"}
    with hdfs.without_rules():
        assert len(hdfs.alerted(log)) == 9


def test_a_breach_ranks_first_among_many_cases():
    """A look at pairs of steps does not show it, since the step that it lacks has no set place."""
    paths = ("Open Start Finish Work Close", "Open Start Work Finish Close")
    log = cases((500, PLAIN), *((100, path) for path in paths), (1, UNFINISHED), (5, PLAIN))
    assert [story.subject for story in narrative.narrate(log, most_unusual=1)] == ["c700"]


@pytest.mark.parametrize("seed", range(3))
def test_an_ordinary_process_gains_no_alert(seed):
    log = seeded_logs.process(seed, cases=500).log
    with hdfs.without_rules():
        before = hdfs.alerted(log)
    assert hdfs.alerted(log) <= before


def test_the_rules_matter_on_hdfs(shared_data):
    """On the blocks that the rules were not chosen on."""
    blocks = hdfs.Blocks.read(shared_data).half(1)
    score = blocks.told()
    with hdfs.without_rules():
        without = blocks.told()
    assert score.first >= max(0.85, without.first + 0.1)
    assert score.f1 >= max(0.7, without.f1 + 0.1)
