import datetime
import re

import numpy as np
import pytest

import narrative
from narrative.examples import SIMULATED_HOUSEHOLD
from narrative.language import get_language
from narrative.writing.sentences import Mark, Named


def evidence(sentence, kind):
    return [one for one in sentence.marks if isinstance(one, kind)]


@pytest.mark.parametrize(("period", "lang"), [(None, "en"), ("day", "fr"), ("week", "en")])
def test_each_mark_is_a_time_in_its_sentence_and_an_event_of_its_row(period, lang):
    log = narrative.read_log(SIMULATED_HOUSEHOLD)
    stories, marks = narrative.narrate(log, domain="adl", period=period, lang=lang), 0
    for story in stories:
        (chart,) = story.charts()
        rows = {row.name: np.concatenate([row.starts, row.ends]) for row in chart.rows}
        assert sum(len(row.starts) for row in chart.rows) >= story.details["events"]
        for sentence in (one for paragraph in story.body for one in paragraph):
            assert all(set(one.names) <= set(rows) for one in evidence(sentence, Named))
            for mark in evidence(sentence, Mark):
                marks += 1
                # A sentence that gives only a date has that date as its mark's label.
                quoted = f"{mark.x.day} March" if mark.label else get_language(lang).time(mark.x)
                assert quoted in sentence.text
                assert np.datetime64(mark.x) in rows[mark.on] and chart.start <= mark.x <= chart.end
            if opening := re.search(r"(got up|went to bed) at (\d+:\d\d [AP]M)", sentence.text):
                assert opening[2] in [
                    f"{one.x:%I:%M %p}".lstrip("0") for one in evidence(sentence, Mark)
                ]
    assert marks >= 3


def test_a_case_is_drawn_over_the_times_at_which_other_cases_reach_each_step():
    begun = np.datetime64("2024-01-01T09:00") + np.arange(22) * np.timedelta64(1, "D")
    waits = np.array([*range(10, 31), 5000], "timedelta64[m]")
    cases = [f"T{n}" for n in range(22)]
    log = narrative.EventLog.from_events(
        [*begun, *(begun + waits)], ["open"] * 22 + ["close"] * 22, subjects=2 * cases
    )
    (story,) = narrative.narrate(log, period="case", subject="T21")
    (chart,) = story.charts()
    ((first, last, _),) = chart.rows[1].usual
    assert [row.name for row in chart.rows] == ["open", "close"]
    assert [first - story.start, last - story.start] == [
        datetime.timedelta(minutes=n) for n in (12, 28)
    ]
