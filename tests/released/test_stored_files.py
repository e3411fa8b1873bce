"""Files that release 1cbe69c stored. Never make them again.

Its work directory is opened in tests/truce_jax_tests/storage/test_format_1.py, and its routine in
tests/narrative_tests/mining/test_routine.py.
"""

import hashlib
from pathlib import Path

import pytest

import narrative
from narrative.examples import SIMULATED_HOUSEHOLD

VERSION_1 = Path(__file__).parent / "version_1"


@pytest.mark.parametrize(("lang", "words"), [("en", "did not have dinner"), ("fr", "pas dîné")])
def test_its_domain_of_daily_living_still_words_a_day(lang, words):
    log = narrative.read_log(SIMULATED_HOUSEHOLD)
    (day,) = narrative.narrate(log, domain=VERSION_1 / "adl.toml", day="2024-03-20", lang=lang)
    assert day.to_dict()["period"] == "sleep"
    assert words in day.text


def test_its_domain_of_services_still_words_an_event():
    starts = [f"2024-05-{day:02}T08:00" for day in range(1, 11)] + ["2024-05-08T03:10"]
    log = narrative.EventLog.from_events(starts, ["backup"] * 10 + ["restart"])
    (day,) = narrative.narrate(log, domain=VERSION_1 / "services.toml", day="2024-05-08")
    assert "restarted" in day.text


def test_the_bundled_model_is_the_copy_of_format_1_that_the_other_tests_open():
    """Before retraining it, copy its two files into `version_1`, and open them here instead."""
    weights = Path(__file__).parents[2] / "truce_jax/captioning/bundled.npz"
    assert hashlib.sha256(weights.read_bytes()).hexdigest().startswith("cafd127ba55e78cd")
