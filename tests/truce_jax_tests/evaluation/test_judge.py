import hashlib
import re

import numpy as np
import pytest

from narrative.errors import InputError
from truce_jax.evaluation.claims import read_claims
from truce_jax.evaluation.judge import Panel, Verdicts, judge

PLACES = ["at the start", "in the middle", "at the end"]
SYNTH_CLASSES = [
    *(f"{verb} {place}" for verb in ("rises", "falls") for place in ["throughout", *PLACES]),
    *(f"{verb} {place}" for verb in ("peaks", "troughs") for place in PLACES),
]
VERBS = ["rises", "falls", "peaks", "troughs", "dips", "highest", "lowest", "flat", "volatile"]
EVERY_CLAIM = [
    *(
        f"{verb} {place}"
        for verb in VERBS
        for place in [*PLACES, "in the first half", "in the second half", "throughout", ""]
    ),
    *("ends higher", "ends lower", "ends the same"),
]


def walks(count, length, seed=0):
    # RandomState's stream never changes between numpy versions.
    return 50 + np.random.RandomState(seed).normal(0, 24 / length**0.5, (count, length)).cumsum(1)


def digest(verdicts):
    return hashlib.sha256(repr(verdicts).encode()).hexdigest()[:16]


def test_verdicts_are_frozen():
    panel = Panel([*walks(150, 12), *walks(30, 24), *walks(20, 300)])
    assert (
        digest([panel.true_of(caption).tolist() for caption in EVERY_CLAIM]) == "40408dd7efa3dbae"
    )


def test_calibration_on_human_captions_is_frozen(authors_file):
    rows = authors_file("pilot16btrain")
    panel = Panel([series for series, _, _ in rows])
    captions = [(index, text) for index, (_, texts, _) in enumerate(rows) for text in texts]
    read = [(index, text) for index, text in captions if read_claims(text)]
    assert len(read) / len(captions) >= 0.85
    assert np.mean([panel.true_of(text)[index] for index, text in read]) >= 0.8
    assert np.mean([panel.true_of(text).mean() for _, text in read]) <= 0.5
    verdicts = [(read_claims(text), bool(panel.true_of(text)[index])) for index, text in captions]
    plain = [([(a.pattern, a.place) for a in read], true) for read, true in verdicts]
    assert digest(plain) == "98eb6ca361a0f506"


def test_agrees_with_the_classes_of_synth(authors_file):
    rows = authors_file("pilot13finaltrain")
    assert all(judge(SYNTH_CLASSES[label], series) for series, _, label in rows)
    opposite = [(series, (label + 4) % 8) for series, _, label in rows if label < 8]
    assert np.mean([judge(SYNTH_CLASSES[label], series) for series, label in opposite]) < 0.01


@pytest.mark.parametrize("length", [12, 24, 100, 2000])
@pytest.mark.parametrize(
    ("shape", "true", "false"),
    [
        (
            lambda t: t,
            ["rises throughout", "highest at the end", "lowest at the start", "ends higher"],
            ["falls at the end", "flat in the middle", "peaks in the middle", "dips at the start"],
        ),
        (
            lambda t: 1.0 * (t > 0.5),
            ["rises in the middle", "flat at the start", "rises"],
            ["rises throughout", "rises at the end", "is flat", "ends the same", "is volatile"],
        ),
        (
            lambda t: 1.0 * (np.arange(len(t)) == len(t) // 2),
            ["spikes in the middle", "highest in the middle", "flat at the end", "ends the same"],
            ["flat throughout", "peaks at the start", "rises", "dips at the end"],
        ),
    ],
)
def test_noisy_shapes_of_any_length(length, shape, true, false):
    noise = np.random.default_rng(length).normal(0, 0.015, length)
    series = 1e6 + 300 * (shape(np.linspace(0, 1, length)) + noise)
    assert [text for text in true + false if judge(text, series, axis=None)] == true


def test_opposite_claims_hold_of_the_mirrored_series():
    series = walks(50, 12).round() + 0.0
    upright, mirrored = Panel(series), Panel(-series)
    for one, other in [("rises", "falls"), ("peaks", "troughs"), ("highest", "lowest")]:
        for place in PLACES:
            verdicts = upright.true_of(f"{one} {place}")
            assert 0 < verdicts.sum() < len(series)
            assert (verdicts == mirrored.true_of(f"{other} {place}")).all()


def test_the_axis_decides_what_is_flat():
    series = np.linspace(50, 53, 12)
    assert judge("stays flat", series) and not judge("rises", series)
    assert judge("rises", series, axis=None) and not judge("stays flat", series, axis=None)


def test_a_constant_series_is_only_flat():
    true = [text for text in EVERY_CLAIM if judge(text, [7.0] * 30, axis=None)]
    assert true == [text for text in EVERY_CLAIM if text.startswith(("flat", "ends the same"))]


@pytest.mark.parametrize(
    ("caption", "fits", "does_not"),
    [
        ("rises slightly", np.linspace(40, 55, 12), np.linspace(0, 100, 12)),
        ("ends much higher", np.linspace(0, 100, 12), np.linspace(50, 55, 12)),
        ("rises sharply in the middle", [10] * 6 + [60] * 6, np.linspace(10, 60, 12)),
        ("rises slowly in the middle", np.linspace(10, 60, 12), [10] * 6 + [60] * 6),
        ("rises steadily", np.linspace(10, 60, 12), [0, 10, 20, 60, 15, 40] + [70] * 6),
        ("a small peak in the middle", [9] * 6 + [20] + [9] * 5, [9] * 6 + [90] + [9] * 5),
    ],
)
def test_degree_and_manner_are_checked(caption, fits, does_not):
    plain = re.sub(r"\w+ly|much|small", "", caption)
    mirrored = caption.replace("rises", "falls").replace("higher", "lower").replace("peak", "dip")
    assert judge(plain, does_not) is True
    for text, sign in [(caption, 1), (mirrored, -1)]:
        assert judge(text, sign * np.array(fits)) is True
        assert judge(text, sign * np.array(does_not)) is False


def test_every_claim_must_be_true():
    series = [10, 30, 50, 50, 50, 50, 50, 50, 50, 50, 30, 10]
    assert judge("rises at the start and falls at the end", series) is True
    assert judge("rises at the start and at the end", series) is False
    assert judge("ends at the start", series) is None


def test_short_series_and_gaps():
    assert judge("peaks in the middle", [1, 9, 1], axis=None)
    assert judge("rises throughout", [1, np.nan, 3, 4], axis=None)
    with pytest.raises(InputError, match="two known values"):
        judge("rises", [1, np.nan])
    with pytest.raises(InputError, match="axis"):
        judge("rises", [1, 2], axis=(3, 3))


def test_summary_equals_a_plain_count():
    series = walks(40, 12)
    captions = ["rises at the end", "is flat", "ends at the start", "climbs late"] * 10
    verdicts = Verdicts(Panel(series), captions)
    table = np.array([[bool(judge(caption, values)) for values in series] for caption in captions])
    summary = verdicts.summary()
    assert summary == pytest.approx(
        {
            "understood": 0.75,
            "true": table.diagonal().mean(),
            "true_of_others": table[~np.eye(40, dtype=bool)].mean(),
            "distinct_claims": 2,
        }
    )
    low, high = verdicts.intervals()["true"]
    error = np.sqrt(summary["true"] * (1 - summary["true"]) / 40)
    assert low < summary["true"] < high
    assert high - low == pytest.approx(2 * 1.96 * error, rel=0.2)
