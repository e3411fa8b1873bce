"""Mined rules decide what is news in a server's log."""

import datetime

import numpy as np
import pytest

import narrative
from narrative.noticing.servers import aftermaths, broken_rules
from tests.narrative_tests.servers.test_harm import is_recounted, only_incident
from tests.narrative_tests.servers.test_telling import at, kinds, last_day, lines, read, traffic

MINUTE = datetime.timedelta(minutes=1)
# At uneven times, so that no schedule shows what is missing.
STARTS = [at(n // 4, n % 4 * 6, n * n * 7 % 200) for n in range(39)]
RELEASES = [at(day, 3 + day * 7 % 17) for day in (0, 3, 7, 12, 17, 23, 29)]


def exports(lost, starts=STARTS):
    ends = [start + (3 + n % 5) * MINUTE for n, start in enumerate(starts)]
    finished = lines(ends, "INFO", "export {n} finished")
    kept = [one for n, one in enumerate(finished) if n not in lost]
    return traffic(10) + lines(starts, "INFO", "export {n} started") + kept


def releases(last, usual=25, when=RELEASES):
    sizes = [*(usual + n % 3 for n in range(len(when) - 1)), last]
    errors = [
        start + MINUTE + n * MINUTE / 20
        for start, size in zip(when, sizes, strict=True)
        for n in range(size)
    ]
    released = lines(when, "INFO", "released build {n}")
    return read(traffic(30, 100), released, lines(errors, "ERROR", "cache miss storm {n}"))


@pytest.mark.parametrize("earlier_only", [False, True])
def test_a_broken_rule_is_news_with_its_record(earlier_only):
    incident, text = only_incident(read(exports([38])), earlier_only=earlier_only)
    assert "was not followed by “export <*> finished”, as it was 38 times in 39" in text
    assert (incident.severity, incident.start, incident.over) == ("alert", STARTS[38], False)
    assert text.endswith("The expected message has not come since.")
    assert is_recounted(incident, "missing_sequel", times=1, out_of=1, amount=1)


def test_a_rule_that_is_kept_or_still_may_be_is_no_news():
    assert not narrative.incidents(read(exports([])))
    log = read(exports([38]))
    assert not narrative.incidents(log, now=STARTS[38] + 8 * MINUTE)
    assert narrative.incidents(log, now=STARTS[38] + 30 * MINUTE)


def test_a_run_that_finished_after_the_next_began_is_not_said_to_be_lost():
    late = lines([STARTS[21] + MINUTE], "INFO", "export 20 finished")
    assert not narrative.incidents(read(exports([20]), late))


def test_a_rule_that_often_breaks_is_no_rule():
    assert not narrative.incidents(read(exports([3, 9, 14, 20, 27, 33, 38])))


def test_breaches_in_a_row_are_one_incident_which_ends_with_the_next_sequel():
    incident, text = only_incident(read(exports([33, 34, 35])))
    assert "3 lines like" in text and "36 times in 39" in text and incident.over


def test_a_scheduled_job_that_never_finished_is_told_once():
    nightly = [at(day, 2) for day in range(10)]
    log = read(
        traffic(10),
        lines(nightly, "INFO", "export started"),
        lines([start + 20 * MINUTE for start in nightly[:-1]], "INFO", "export finished"),
    )
    incident, text = only_incident(log)
    assert (incident.severity, len(incident.facts), "9 times in 10" in text) == ("alert", 1, True)


def test_a_saved_routine_gives_a_rule_its_record():
    past, today = ([x for x in exports([38]) if (x > at(9).isoformat()) == own] for own in (0, 1))
    assert "38 times in 39" in last_day(read(today), narrative.mine(read(past))).text


def test_unrelated_messages_make_no_rule():
    random = np.random.default_rng(0)
    words = [a + b for a in "bcdfg" for b in ("ax", "ex", "ix", "ox")]
    parts = [
        lines(
            [at(0, second=second) for second in random.integers(10 * 86400, size=12).tolist()],
            "ERROR" if word.endswith("ox") else "INFO",
            " ".join([word] * 3),
        )
        for word in words
    ]
    told = narrative.narrate(read(traffic(10), *parts))
    assert not {"missing_sequel", "aftermath"} & {
        claim.kind for one in told for claim in one.claims
    }


@pytest.mark.parametrize("lang", ["en", "fr"])
@pytest.mark.parametrize(("last", "severity"), [(28, "note"), (150, "alert")])
def test_errors_that_follow_every_release_alert_only_if_worse(last, severity, lang):
    story = last_day(releases(last), lang=lang)
    assert story.severity == severity
    assert is_recounted(story, "aftermath", times=1, out_of=1, usual_lines=1, amount=1)
    if lang == "en":
        assert f"“released build <*>” was followed by {last} errors" in story.text
        assert "7 times in 7" in story.text and ("far more" in story.text) == (last == 150)


def test_errors_after_a_daily_release_are_told_as_that_and_are_no_news():
    story = last_day(releases(26, when=[at(day, 14) for day in range(30)]))
    assert kinds(story) == [] and "30 times in 30" in story.text


@pytest.mark.parametrize("when", [RELEASES, [at(day, 3 + day * 7 % 17) for day in range(30)]])
def test_the_same_errors_without_a_release_are_an_alert(when):
    log = releases(0, when=when)
    again = lines([at(29, 22, second=3 * n) for n in range(26)], "ERROR", "cache miss storm {n}")
    story = last_day(read([log.messages.line(row) for row in range(len(log))], again))
    assert story.severity == "alert" and "released" not in story.text


def test_the_rules_matter(monkeypatch):
    """With no rule found significant, the lost export is missed and a release raises an alert."""

    def severities():
        return [last_day(log).severity for log in (read(exports([38])), releases(26))]

    assert severities() == ["alert", "note"]
    for module in (aftermaths, broken_rules):
        monkeypatch.setattr(module, "is_significant", lambda *_: False)
    assert severities() == [None, "alert"]
