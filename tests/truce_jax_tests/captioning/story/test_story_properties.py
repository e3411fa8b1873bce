import dataclasses
import pickle
import re

import matplotlib.cbook
import numpy as np
import pytest

from narrative.data.series import place_of
from tests.trials import story_quality
from tests.truce_jax_tests.captioning.story.made_up import made_up
from truce_jax import Captioner, caption, check
from truce_jax.checking.grammar.reader import Reader
from truce_jax.checking.terms.lines import Line

SIZES = ("%", "points", "fold")


@pytest.fixture(scope="module")
def stories():
    """For each level of detail and language, the same series."""
    rng = np.random.default_rng(3)
    series = [made_up(rng) for _ in range(60)]
    settings = [("brief", "en"), ("normal", "en"), ("normal", "fr"), ("full", "fr")]
    return {key: caption(series, detail=key[0], lang=key[1], top=1) for key in settings}


def every(stories):
    return [story for own in stories.values() for story in own if len(story.phases)]


def test_the_text_alone_is_supported_by_the_data(stories):
    read = [one for story in every(stories) for one in check(story.series, story.summary).sentences]
    assert [one.text for one in read if one.verdict == "contradicted"] == []
    doubted = [(one.text, one.note) for one in read if one.verdict != "supported"]
    assert len(doubted) <= len(read) / 100


def test_every_claim_holds(stories):
    assert [
        one.to_json() for story in every(stories) for one in story.claims if not one.holds()
    ] == []


def test_the_phases_and_the_shading_are_what_the_text_says(stories):
    moves = 0
    for story in every(stories):
        along, charts = place_of(story.series, np.arange(len(story.series))), story.charts()
        phases = [(along[one.start.row], along[one.end.row], one.pattern) for one in story.phases]
        assert not charts or phases == [(one.start, one.end, one.kind) for one in charts[0].spans]
        claims = [claim for sentence in story.sentences for claim in sentence.claims]
        told = {id(phase): [one for one in claims if tells(one, phase)] for phase in story.phases}
        # A brief story that opens with a step leaves out what came before it.
        if len(story.phases) > 1 and len(story.sentences) > 1:
            assert all(told.values()), story.summary
        # Only the overall change and the last year's may lie across phases.
        own = {id(one) for each in told.values() for one in each}
        others = [one for one in claims if way_of(one) and id(one) not in own]
        assert len(others) <= len(re.findall("overall|globalement|ecently|écemment", story.summary))
        steps = {one.start.row: one.step for one in story.phases if one.step}
        for step in (one for one in claims if one.kind in ("jump", "drop")):
            assert steps[step.time] == ("up" if step.kind == "jump" else "down")
        moves += sum(phase.pattern in ("rise", "fall") for phase in story.phases)
    assert moves > 200


def way_of(claim):
    if claim.kind in ("rise", "fall", "growth"):
        return "rise" if claim.sign > 0 else "fall"
    return None


def tells(claim, phase):
    """Whether it says of that phase's time what the phase does."""
    if claim.kind in ("level", "constant", "range"):
        same = (claim.start, claim.end) == (phase.start.row, phase.end.row)
        return same and phase.pattern in ("flat", "volatile")
    way = "fall" if claim.kind == "falls_short" else way_of(claim)
    return way == phase.pattern and claim.start < phase.end.row and claim.end > phase.start.row


def test_the_checker_contradicts_a_story_for_the_series_upside_down(stories):
    moving = [story for story in stories["normal", "en"] if re.search("rose|fell", story.summary)]
    assert len(moving) > 20
    for story in moving:
        flipped = re.sub("rose|fell", lambda m: "rose" if m[0] == "fell" else "fell", story.summary)
        assert check(story.series, flipped).verdict == "contradicted"


def test_every_figure_and_time_is_in_its_sentence_s_evidence(stories):
    for story in every(stories):
        series, line = story.series, Line(story.series)
        read, known = Reader([line], story.lang), np.flatnonzero(~np.isnan(series.values))
        assert story.summary == " ".join(sentence.text for sentence in story.sentences)
        for sentence in story.sentences:
            rows = [point.row for point in sentence.evidence]
            assert [point.value for point in sentence.evidence] == series.values[rows].tolist()
            kinds, tokens = {claim.kind for claim in sentence.claims}, read.tokens(sentence.text)
            for before, token, after in zip(tokens, tokens[1:], [*tokens[2:], None], strict=False):
                is_derived = before.tag == "by" or (after and after.tag == "wave")
                is_derived = is_derived or kinds & {"year_on_year", "growth", "zeros"}
                if token.tag == "figure" and not (token.value.unit in SIZES or is_derived):
                    off = np.abs(series.values[rows] - token.value.value).min()
                    slack = max(token.value.place / 2, abs(token.value.value) / 200)
                    assert off <= slack * 1.001, sentence.text
                elif token.tag == "time":
                    assert set(known[line.rows(token.value)]) & set(rows), sentence.text


def test_the_last_value_is_always_given(stories):
    for story in every(stories):
        last = story.phases[-1].end
        assert last.row == np.flatnonzero(np.isfinite(story.series.values))[-1]
        marks = [mark for sentence in story.sentences for mark in sentence.marks]
        assert any(mark.y == last.value for mark in marks)


def test_a_brief_story_is_one_sentence_and_both_languages_quote_the_same_points(stories):
    assert {len(story.sentences) for story in stories["brief", "en"]} == {1}
    for english, french in zip(stories["normal", "en"], stories["normal", "fr"], strict=True):
        assert [s.evidence for s in english.sentences] == [s.evidence for s in french.sentences]
        assert len(english.sentences) <= 7


@pytest.mark.parametrize(
    ("file", "column", "parts"),
    [
        (
            "series/fred_dgs10.csv",
            "DGS10",
            ["6.58", "0.52 in August 2020", "rose", "its highest since 200", "4.37"],
        ),
        (
            "series/nab_ec2_cpu.csv",
            "value",
            ["jumped from about 34 to about 99 on 15 April 2014 at 12:49 AM and stayed there"],
        ),
        (
            "series/vega_co2.csv",
            "CO2",
            ["rose 31%, from an average of 316", "yearly", "highest in May"],
        ),
        ("series/worldbank_gdp.csv", "Zimbabwe", ["in 1998", "halved", "in 2008", "rose"]),
        ("../cases/metrics/partial_month.csv", "orders", ["301 in November", "120", "incomplete"]),
        ("../cases/metrics/big_spike.csv", "value", ["The series spiked to 1 million", "daily"]),
    ],
)
def test_real_files_get_what_a_person_says(shared_data, file, column, parts):
    summary = caption(shared_data / file, column=column).summary.replace("\u00a0", " ")
    assert re.search(".*".join(map(re.escape, parts)), summary), summary


def test_a_share_that_grew_by_factors_ends_with_its_fall():
    path = matplotlib.cbook.get_sample_data("Stocks.csv", asfileobj=False)
    story = caption(path, column="ADBE")
    assert re.search("670 in November 2021.* 366.* 45% below its peak", story.summary)
    assert "held" not in story.summary


def test_stories_name_the_years_that_people_name(shared_data):
    charts = story_quality.read(shared_data / "stories/vistext.jsonl.gz")
    scores = story_quality.naming(Captioner.load(), charts)
    assert scores["f1"].value >= 0.6 and scores["years"].value <= 4
    assert story_quality.simplified_naming(charts)["f1"].value == pytest.approx(0.602, abs=0.005)


def test_a_caption_s_claim_fails_at_another_place():
    story = caption([3, 4, 4, 5, 9, 14, 8, 5, 4, 4, 3])
    (claim,) = story.captions[0].claims
    assert claim in story.claims and claim.holds()
    assert not dataclasses.replace(claim, locate="end").holds()


def test_two_spikes_make_no_cycle():
    values = np.append(np.geomspace(1, 12, 58), np.geomspace(12, 2, 21))
    values[[18, 30, 57, 72]] = 0.2, 260, 6e7, 0
    story = caption(values)
    assert story.season and "cycle" not in story.summary


def test_a_story_can_be_sent_to_another_process(stories):
    story = stories["normal", "en"][0]
    copied = pickle.loads(pickle.dumps(story))
    assert copied.to_json() == story.to_json() and len(copied.charts()) == 1
