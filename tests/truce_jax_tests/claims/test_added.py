"""Records added from Python. tests/system/test_extension.py takes them through the binaries."""

import dataclasses

import pytest

from truce_jax.captioning import trained
from truce_jax.claims import PATTERNS, PLACES, Claim, Place, all_claims
from truce_jax.claims.keywords import Labeller
from truce_jax.data.corpus import fingerprint
from truce_jax.data.sources import corpus_of
from truce_jax.storage.configs import load_config

HALF = Place((0.5, 1.0), "second half", english="in the second half", french="sur la fin")


def test_a_place_goes_with_each_pattern_of_the_thirds_and_has_words(monkeypatch):
    before = all_claims()
    monkeypatch.setitem(PLACES, "second_half", HALF)
    added = all_claims()[len(before) :]
    assert {claim.pattern for claim in added} == {p for p in PATTERNS if not p.startswith("ends")}
    assert Claim("increase", "second_half").words("fr") == "augmente sur la fin"


def test_a_run_without_the_module_keeps_its_data_and_is_warned(monkeypatch):
    config = load_config("generated", {"data.sources": "shapes", "data.shapes_count": "50"})
    before = fingerprint(corpus_of(config).train)
    monkeypatch.setitem(PLACES, "second_half", HALF)
    assert fingerprint(corpus_of(config).train) == before
    (warning,) = Labeller.from_config(config).untaught()
    assert "'second_half' was added" in warning and "model.locates" in warning
    config.model.locates += ("second_half",)
    assert fingerprint(corpus_of(config).train) != before


@pytest.mark.parametrize("has_record", [False, True])
def test_a_trained_module_that_cannot_be_spoken_gets_a_warning(monkeypatch, capsys, has_record):
    monkeypatch.setattr(trained.calibration, "calibrated", lambda repertoire, _: repertoire)
    run = trained.bundled_run()
    spec = run.model.spec
    if has_record:  # The end's module takes the name of a place that its captions do not name.
        monkeypatch.setitem(PLACES, "second_half", HALF)
        locates = tuple("second_half" if name == "end" else name for name in spec.locates)
        run.config.model.locates, run.model.spec = (
            locates,
            dataclasses.replace(spec, locates=locates),
        )
        with run.config.unlocked():
            run.config.labels.keywords.second_half = HALF.keywords
    else:
        monkeypatch.delitem(PATTERNS, "volatile")
    first = 4 * spec.patterns.index("peak")
    run.model.usage[...] = run.model.usage[...].at[first : first + 4].set(0)
    trained.repertoire_of(run, "run", 0)
    said = capsys.readouterr().err
    assert f"never spoken: peak{', second_half' * has_record}." in said
    assert ("never speak the module 'volatile'" in said) != has_record
