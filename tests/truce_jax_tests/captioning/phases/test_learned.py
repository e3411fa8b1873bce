"""The learned part must matter: the bundled weights beat the plain objective."""

import pytest

from tests.trials import story_quality, turning_points
from truce_jax.data import described


@pytest.fixture(scope="module")
def both():
    return [story_quality.captioner_of(name) for name in ("bundled", "plain")]


def test_on_planted_phases(both):
    marked = [one for one in turning_points.planted(600, seed=2) if one.marks[0]]  # with a change
    learned, plain = (turning_points.score(marked, turning_points.changes(c, marked)) for c in both)
    assert learned[0] > plain[0] + 0.015 and learned[1] > plain[1] + 0.01


def test_on_the_changes_that_people_marked(both, shared_data):
    marked = turning_points.read_tcpd(shared_data / "turning_points" / "tcpd.jsonl")
    scores = turning_points.scores(marked, both[0])
    (f1, cover, _), plain = scores["The interval model"], scores["The plain objective"]
    assert f1 >= max(0.78, plain[0] + 0.025) and cover >= max(0.69, plain[1] + 0.02)
    # Another implementation gave these.
    assert scores["Least squares"][:2] == pytest.approx((0.784, 0.744), abs=5e-4)


def test_on_the_years_that_people_named_in_charts_that_were_held_out(both, shared_data):
    charts = described.read(shared_data / "stories" / "vistext.jsonl.gz")
    unseen = [one for one in charts if one.held_out]
    learned, plain = (story_quality.naming(one, unseen)["f1"].value for one in both)
    assert learned > plain + 0.03
