import dataclasses

import numpy as np
import pytest

from narrative.errors import InputError
from truce_jax.claims import PATTERNS, Claim, all_claims
from truce_jax.claims.checks import MERELY_TRUE
from truce_jax.data import shapes_curves
from truce_jax.series.profile import Profile
from truce_jax.series.scaling import to_axis

MIRROR = {"increase": "decrease", "peak": "dip", "highest": "lowest", "ends_higher": "ends_lower"}
MIRROR |= {second: first for first, second in MIRROR.items()}


def true_of(values, axis=None, positions=None):
    profile = Profile(to_axis(np.array([values], float), axis), positions)
    return {" ".join(claim) for claim in all_claims() if claim.holds(profile)[0]}


def test_a_step_in_the_middle():
    assert true_of([1, 1, 1, 1, 1, 4, 7, 9, 9, 9, 9, 9]) == {
        "flat beginning",
        "increase middle",
        "flat end",
        "ends_higher throughout",
    }


def test_a_peak_needs_both_sides():
    assert "peak middle" in true_of([1, 2, 3, 4, 6, 9, 6, 4, 3, 2, 1, 1])
    rising = true_of(np.arange(12))
    assert "highest end" in rising and "peak end" not in rising


def test_a_last_minute_crash_is_no_rise_at_the_end():
    values = np.arange(1000.0)
    assert {"increase end", "increase throughout"} <= true_of(values)
    values[-2:] = 300
    assert not {"increase end", "increase throughout"} & true_of(values)


def test_a_small_move_is_flat_only_against_an_axis():
    values = np.linspace(50, 55, 30)
    assert "flat throughout" not in true_of(values)
    assert {name.split()[0] for name in true_of(values, (0, 100))} == {"flat"}


def test_nothing_is_said_of_a_third_without_points():
    positions = np.concatenate([np.linspace(0, 0.1, 30), np.linspace(0.9, 1, 30)])
    assert not [name for name in true_of(positions, positions=positions) if "middle" in name]


def test_points_may_share_a_time():
    positions = np.repeat([0, 0.25, 0.5, 0.75, 1], 3)
    assert "increase throughout" in true_of(np.arange(15), positions=positions)


def test_a_cycle_has_no_peak_and_a_few_spikes_are_no_fluctuation():
    cycle = true_of(np.sin(np.arange(500) / 9))
    assert "volatile throughout" in cycle and not [name for name in cycle if "peak" in name]
    assert not [name for name in true_of(np.arange(900) % 100 == 50) if "volatile" in name]


@pytest.mark.parametrize("heights", list(shapes_curves.batches(600, seed=4)))
def test_rules_are_symmetric_never_contradict_and_only_loosen_with_slack(heights):
    heights = np.round(heights * 8) / 8  # Exact in binary, so that 100 - heights is too.
    profile, flipped = Profile(heights), Profile(100 - heights)
    for claim in all_claims():
        true = claim.holds(profile)
        assert claim.holds(profile, MERELY_TRUE)[true].all()
        assert true[:5].tolist() == [claim.holds(Profile(h[None]))[0] for h in heights[:5]]
        if claim.pattern in MIRROR:
            mirror = Claim(MIRROR[claim.pattern], claim.locate)
            assert (true == mirror.holds(flipped)).all()
        if claim.pattern in ("increase", "decrease"):
            for other in (MIRROR[claim.pattern], "flat"):
                assert not (true & Claim(other, claim.locate).holds(profile)).any()


def test_a_pattern_takes_its_words_by_the_language_s_name(monkeypatch):
    own = dataclasses.replace(PATTERNS["peak"], french="culminer")
    monkeypatch.setitem(PATTERNS, "summit", own)
    assert Claim("summit", "end").words("fr") == "culmine à la fin"
    with pytest.raises(InputError, match="'summit' has no words in 'en'"):
        Claim("summit", "end").words("en")
