import json
import signal
from pathlib import Path

import numpy as np
import pytest

from narrative.errors import InputError
from truce_jax.captioning import phases
from truce_jax.evaluation import runs
from truce_jax.storage import configs, story_weights
from truce_jax.training import loop, signals, story

TINY = {
    "data.series": "64",
    "data.validation_series": "8",
    "data.longest": "40",
    "model.hidden_size": "4",
    "train.batch_size": "8",
    "train.epochs": "2",
}
FORMAT_1 = Path(__file__).parents[1] / "storage" / "story_format_1.npz"


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("story")
    loop.train(configs.load_config("story", TINY), folder)
    return folder


def test_the_loss_falls_and_the_weights_open(trained):
    first, second = map(json.loads, (trained / "metrics.jsonl").read_text().splitlines())
    assert second["validation/loss"] < first["validation/loss"] < 100
    assert phases.load(trained)["interval"].shape[0] == 4
    assert phases.load(trained / "checkpoints") is None


def test_a_stopped_run_resumes_to_the_same_weights(trained, tmp_path, monkeypatch):
    config, take, calls = configs.load_config("story", TINY), story.Examples.take, []

    def take_then_stop(self, rows):
        calls.append(rows)
        if len(calls) == 5:
            signal.raise_signal(signal.SIGTERM)
        return take(self, rows)

    monkeypatch.setattr(story.Examples, "take", take_then_stop)
    with pytest.raises(signals.Stopped, match="step 2"):  # A batch is built one step ahead.
        loop.train(config, tmp_path)
    assert loop.train(config, tmp_path).finished
    np.testing.assert_equal(phases.load(tmp_path), phases.load(trained))


def test_what_needs_captions_refuses_a_story_run(trained):
    with pytest.raises(InputError, match="finds phases and writes no captions"):
        runs.Candidate(trained, "test")
    with pytest.raises(InputError, match="holds a model of kind 'story'"):
        loop.train(configs.load_config("generated"), trained)
    with pytest.raises(InputError, match="seed is 0, not 1"):
        loop.train(configs.load_config("story", TINY | {"seed": "1"}), trained)


def test_a_run_that_diverges_names_its_rate(tmp_path):
    with pytest.raises(InputError, match=r"diverged at step .* Lower optimizer\.rate, in a new"):
        loop.train(configs.load_config("story", TINY | {"optimizer.rate": "1e30"}), tmp_path)


def test_a_bad_setting_is_named(tmp_path):
    with pytest.raises(InputError, match=r"train\.epochs must be at least 1"):
        loop.train(configs.load_config("story", {"train.epochs": "0"}), tmp_path)
    with pytest.raises(InputError, match="keys of its own"):
        configs.load_config("generated", {"model.kind": "story"})


def test_weights_of_format_1_still_find_a_step_and_a_turn():
    values = np.concatenate([np.zeros(30), np.linspace(50, 90, 41), np.linspace(89, 20, 29)])
    (found,) = phases.table(values[None], story_weights.read(FORMAT_1))
    assert [(p.pattern, p.first) for p in found] == [("flat", 0), ("rise", 30), ("fall", 70)]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 2}, "Upgrade truce-jax"),
        ({"edge": np.zeros(3)}, "not those of the interval model"),
        ({"edge": np.full((32, 9), np.nan)}, "NaN"),
        ({"edge": np.array([object()])}, "cannot be read"),
    ],
)
def test_newer_or_damaged_weights_are_refused(change, message, tmp_path):
    with np.load(FORMAT_1) as stored:
        np.savez(tmp_path / story_weights.NAME, **(dict(stored) | change))
    with pytest.raises(InputError, match=message):
        phases.load(tmp_path)
