"""Calm is claimed only of lines that were read and understood."""

import pytest

import narrative
from tests.narrative_tests.servers.test_telling import FATAL, at, last_day, read, traffic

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
    assert all(len(claims(story, lang)) == 2 for story in earlier) and not last.plan.ordinary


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
