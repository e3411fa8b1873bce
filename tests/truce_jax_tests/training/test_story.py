import json

import pytest

from narrative.errors import InputError
from truce_jax import Captioner
from truce_jax.captioning import phases
from truce_jax.evaluation import runs
from truce_jax.storage import configs
from truce_jax.storage.workdir import WorkDirectory
from truce_jax.training import loop

TINY = {
    "data.series": "64",
    "data.validation_series": "8",
    "data.longest": "40",
    "model.hidden_size": "4",
    "train.batch_size": "8",
    "train.epochs": "2",
    "train.init_from": "",
}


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


def test_a_run_that_has_no_weights_yet_says_how_to_get_them(tmp_path):
    WorkDirectory(tmp_path).create(configs.load_config("story", TINY))
    with pytest.raises(InputError, match=r"has no story\.npz, .* Run truce-train --workdir"):
        Captioner.load(tmp_path)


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


@pytest.mark.parametrize(
    ("source", "message"),
    [("bundled", "hidden_size is 4, but that of .* is 16"), ("nowhere", "nowhere holds no story")],
)
def test_a_start_that_does_not_fit_is_refused(source, message, tmp_path):
    with pytest.raises(InputError, match=message):
        loop.train(configs.load_config("story", TINY | {"train.init_from": source}), tmp_path)
