import collections

import numpy as np
import pytest

from narrative.errors import InputError
from truce_jax.data import download
from truce_jax.data.generator import CLASSES, generate


def by_class(examples):
    groups = collections.defaultdict(list)
    for example in examples:
        groups[example.label].append(example.series)
    return {label: np.array(series) for label, series in groups.items()}


def test_a_seed_fixes_the_examples_and_a_larger_count_only_adds_to_them():
    def contents(examples):
        return [(e.id, e.series.tolist(), e.captions, e.label) for e in examples]

    assert contents(generate(20, seed=3)) == contents(generate(50, seed=3))[:20]
    assert contents(generate(20, seed=3)) != contents(generate(20, seed=4))


@pytest.mark.parametrize("length", [5, 6, 7, 9, 12, 13, 24, 100, 1001])
def test_every_series_shows_its_class(length):
    for example in generate(420, length=length, seed=length):
        pattern, place = CLASSES[example.label]
        assert example.series.shape == (length,)
        assert example.series.min() >= 0 and example.series.max() <= 100
        upright = example.series * (1 if pattern in ("increase", "peak") else -1)
        if place == "throughout":
            assert (np.diff(upright) > 0).all()
            continue
        if pattern in ("increase", "decrease"):
            assert upright[-1] - upright[0] >= 11
            assert (np.maximum.accumulate(upright) - upright).max() <= 4  # only noise goes back
            below_halfway = upright < (upright[0] + upright[-1]) / 2
            centre = (below_halfway.sum() - 0.5) / (length - 1)
        else:
            assert upright.max() - max(upright[0], upright[-1]) >= 13
            centre = upright.argmax() / (length - 1)
        low, high = {"beginning": (0, 0.4), "middle": (0.25, 0.75), "end": (0.6, 1)}[place]
        assert low <= centre <= high


def test_each_class_resembles_the_authors(shared_data, monkeypatch):
    monkeypatch.setenv("TRUCE_DATA_DIR", str(shared_data / "truce"))
    real = download.load("synth")
    theirs = by_class(real.train + real.validation + real.test)
    ours = by_class(generate(2800))
    means = np.array([ours[label].mean(axis=0) for label in range(14)])
    for label in range(14):
        # The level of a mean of 40 series is mostly chance, so compare the shapes.
        distances = (means - theirs[label].mean(axis=0)).std(axis=1)
        assert distances.argmin() == label
        assert distances[label] < 6  # of an axis of 100
        spans = [np.ptp(group[label], axis=1).mean() for group in (ours, theirs)]
        assert spans[0] == pytest.approx(spans[1], rel=0.15)


def test_captions_vary_and_no_two_classes_share_one():
    labels = collections.defaultdict(set)
    for example in generate(1400):
        for caption in example.captions:
            labels[caption].add(example.label)
    assert len(labels) > 1000
    assert all(len(found) == 1 for found in labels.values())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"length": 4}, "at least 5"),
        ({"classes": [14]}, "0 to 13"),
        ({"classes": []}, "no classes"),
    ],
)
def test_impossible_requests_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        generate(1, **options)
