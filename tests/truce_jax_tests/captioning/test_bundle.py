import json
import shutil

import numpy as np
import pytest
from scipy import optimize, special

from narrative.errors import InputError
from tests.oracles.calibration import calibration_error
from truce_jax.captioning import bundle, calibration, trained
from truce_jax.captioning.repertoire import reduced
from truce_jax.claims import Claim, all_claims
from truce_jax.claims.checks import MERELY_TRUE
from truce_jax.claims.keywords import PAPER_KEYWORDS, Labeller, built_in_labeller
from truce_jax.data import shapes_curves
from truce_jax.series.profile import Profile
from truce_jax.storage.configs import differences, load_config


@pytest.fixture
def stem(tmp_path):
    for suffix in (".json", ".npz"):
        shutil.copy(bundle.STEM.with_suffix(suffix), tmp_path)
    return tmp_path / bundle.STEM.name


def test_it_is_small_and_can_make_every_claim():
    assert sum(bundle.STEM.with_suffix(s).stat().st_size for s in (".json", ".npz")) < 2e6
    assert {program.claim for program in bundle.read_repertoire().programs} == set(all_claims())


def test_its_words_and_kernel_are_its_model_s_and_its_config_is_the_committed_one():
    run, stored = trained.bundled_run(), bundle.read_repertoire()
    rebuilt = trained.repertoire_of(run, "test", calibration_series=120)
    assert rebuilt.programs == stored.programs
    for name, array in stored.arrays.items():
        np.testing.assert_array_equal(rebuilt.arrays[name], array)
    assert not differences(run.config, load_config("bundled"))


def test_a_newer_format_is_refused(stem):
    description = json.loads(stem.with_suffix(".json").read_text())
    stem.with_suffix(".json").write_text(json.dumps(description | {"format_version": 2}))
    with pytest.raises(InputError, match="Upgrade"):
        bundle.read_repertoire(stem)


@pytest.mark.parametrize("suffix", [".json", ".npz"])
def test_a_damaged_file_is_refused(stem, suffix):
    stem.with_suffix(suffix).write_bytes(stem.with_suffix(suffix).read_bytes()[:500])
    with pytest.raises(InputError, match="Reinstall"):
        bundle.read_repertoire(stem)


def test_truth_is_calibrated_on_fresh_generated_series():
    stored, truths, outcomes = bundle.read_repertoire(), [], []
    for heights in shapes_curves.batches(1200, seed=5):
        truths.append(stored.assess(reduced(heights))[0].T.ravel())
        profile = Profile(heights)
        outcomes += [p.claim.holds(profile, MERELY_TRUE) for p in stored.programs]
    truth, true = np.concatenate(truths), np.concatenate(outcomes)
    assert calibration_error(truth, true) < 0.02
    assert true[(truth > 0.85) & (truth < 0.95)].mean() == pytest.approx(0.9, abs=0.05)


def test_logistic_regression_equals_scipy_s_minimum():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(500, 3))
    labels = rng.random(500) < special.expit(features @ [2.0, -1.0, 0.0])

    def loss(weights):
        odds = features @ weights
        return (
            np.logaddexp(0, odds) - labels * odds
        ).sum() + calibration.RIDGE * weights @ weights / 2

    expected = optimize.minimize(loss, np.zeros(3)).x
    np.testing.assert_allclose(
        calibration.logistic_regression(features, labels), expected, atol=1e-4
    )


@pytest.mark.parametrize(
    ("caption", "modules", "words"),
    [
        ("line rises at the end", ("increase", "end"), "line rises at the end"),
        ("rises sharply at the end", ("increase", "end"), "rises at the end"),
        ("rises by 20 at the end", ("increase", "end"), "increases at the end"),
        ("falls at the end", ("increase", "end"), None),
        ("rises at the start", ("increase", "end"), None),
        ("ends at the start", ("increase", "end"), None),
        ("peaks throughout", ("peak", "throughout"), None),
    ],
)
def test_only_words_that_can_be_checked_are_spoken(caption, modules, words):
    expected = words and (Claim(*modules), words)
    assert trained.read_program(caption, Claim(*modules), built_in_labeller()) == expected


def test_a_module_without_keywords_means_what_it_says():
    own = Labeller(patterns=("free",), locates=("free_1",), keywords=PAPER_KEYWORDS)
    told = trained.read_program("drops late", Claim("free", "free_1"), own)
    assert told == (Claim("decrease", "end"), "drops late")
