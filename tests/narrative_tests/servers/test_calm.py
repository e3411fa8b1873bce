"""Calm is claimed only of lines that were read and understood."""

import numpy as np
import pytest

import narrative
from tests.narrative_tests.servers.test_telling import (
    FATAL,
    at,
    kinds,
    last_day,
    lines,
    read,
    traffic,
)

CALM = {
    "en": ("Nothing stood out", "no error or warning", "No incident", "No failure"),
    "fr": ("Rien n'est sorti", "ni erreur", "Aucun incident", "Aucun échec"),
}


def claims(told, lang="en"):
    return [claim for claim in CALM[lang] if claim in told.text]


def test_a_log_that_was_read_whole_is_calm():
    log = read(traffic(8))
    assert claims(last_day(log)) == ["Nothing stood out", "no error or warning"]
    assert "No incident" in claims(narrative.overview(log)[0]) and not narrative.incidents(log)


@pytest.mark.parametrize(("lang", "said"), [("en", "could not be read"), ("fr", "pas pu être lue")])
def test_an_unread_line_denies_calm_to_its_own_day(lang, said):
    log = narrative.read_log("\n".join([*sorted(traffic(8)), "#!?"]).encode())
    *earlier, last = narrative.narrate(log, lang=lang)
    for told in (last, *narrative.overview(log, lang=lang), *narrative.incidents(log, lang=lang)):
        assert said in told.text and not claims(told, lang)
    assert [one.severity for one in narrative.incidents(log)] == [None]
    assert all(len(claims(story, lang)) == 2 for story in earlier)
    assert "ordinary" not in [claim.kind for claim in last.claims]


def test_lines_after_now_are_reported():
    log = read(traffic(8), FATAL)
    later = sum(one > at(7, 14).isoformat() for one in traffic(8)) + 1
    story = last_day(log, now=at(7, 14))
    assert f"{later} more lines come after 2:00 PM" in story.text and not claims(story)
    assert "not judged" in narrative.incidents(log, now=at(7, 14))[0].text
    assert not narrative.incidents(read(traffic(8)), now=at(7, 14))


def test_lines_without_levels_are_not_said_to_hold_no_error():
    story = last_day(read([one.replace("INFO ", "") for one in traffic(8)]))
    assert "name no level" in story.text and "no error" not in story.text


def test_the_text_gives_the_time_in_doubt_and_the_warning_gives_the_line():
    *before, after = lines([at(0, 1), at(0, 2), at(0, 3)], "INFO", "served page {n}")
    story = last_day(narrative.read_log("\n".join([*before, "#!?", after]).encode()))
    assert "Trouble may have gone untold at 2:00 AM, where one further line" in story.text
    assert "(line 3)" in story.warnings[0]


def test_an_unread_line_may_have_been_the_subjects():
    other = lines([at(8)], "INFO", "hello")[0].replace("app:", "cron:")
    log = narrative.read_log("\n".join([*sorted(traffic(8)), other, "#!?"]).encode())
    assert "could not be read" in narrative.overview(log, subject="app")[0].text


def spread(day, count, level, message):
    seconds = np.random.default_rng([day, count]).integers(86400, size=count).tolist()
    return lines([at(day, second=second) for second in seconds], level, message)


@pytest.mark.parametrize(
    ("errors", "unknown", "said"),
    [
        (16, 0, "errors rose to"),
        (16, 1, "at most"),
        (16, 12, "cannot show whether 16 errors are more than usual"),
        (2, 12, "Nothing stood out, but a saved routine cannot show a missed job"),
    ],
)
def test_a_share_of_errors_is_judged_as_far_as_a_saved_routine_allows(errors, unknown, said):
    """Each day of the routine has `unknown` lines of a template whose level the log never shows."""
    past = [spread(day, 2, "ERROR", "card {n} declined") for day in range(7)]
    past += [spread(day, unknown, "INFO", "cache {n} warmed") for day in range(7)]
    today = [one for one in traffic(8) if one >= "2024-03-11"]
    log = read(today, spread(7, errors, "ERROR", "card {n} declined"))
    story = last_day(log, narrative.mine(read(traffic(7), *past)))
    assert said in story.text and ("Nothing stood out" in story.text) == (errors == 2)
    assert ("cannot show whether" in story.text) == ("cannot show whether" in said)


def test_jobs_that_share_a_template_are_judged_by_the_logs_own_lines():
    def runs(days):
        jobs = {"alpha": 1, "bravo": 3, "delta": 8, "gamma": 17}
        due = [(name, at(day, hour)) for day in days for name, hour in jobs.items()]
        return [lines([t], "INFO", f"ran job {name} well")[0] for name, t in due if t != at(11, 8)]

    recent = [one for one in traffic(12) if one >= "2024-03-10"]
    routine = narrative.mine(read(traffic(6), runs(range(6))))
    story = last_day(read(recent, runs(range(6, 12))), routine)
    assert kinds(story) == ["missing"] and "“ran job delta well”" in story.text
