import functools
import json
import os
import shutil

import jax
import numpy as np
import pytest
from flax import nnx

from narrative.errors import InputError
from tests.truce_jax_tests.training import tiny
from truce_jax.data.vocabulary import Vocabulary
from truce_jax.model.build import build_model
from truce_jax.model.spec import ModelSpec
from truce_jax.storage.checkpoints import Checkpoint, Progress
from truce_jax.storage.runs import load_run, model_arrays
from truce_jax.storage.workdir import FORMAT, WorkDirectory


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """Checkpoints at steps 1 (the best), 2 and 3, each filled with its step."""
    directory, config = WorkDirectory(tmp_path_factory.mktemp("run")), tiny.config()
    vocabulary = Vocabulary(("rises", "été"))
    directory.create(config, vocabulary, "")
    spec = ModelSpec.from_config(config.model)
    shapes = nnx.eval_shape(lambda: build_model(spec, len(vocabulary)))
    for step in (1, 2, 3):
        filled = jax.tree.map(lambda leaf, step=step: np.full(leaf.shape, step, leaf.dtype), shapes)
        progress = Progress(step=step, best_step=1, finished=step == 3)
        arrays = model_arrays(filled)
        directory.checkpoints.write(Checkpoint(progress=progress, model=arrays, optimizer=arrays))
    return directory.path


@pytest.fixture
def workdir(original, tmp_path):
    return shutil.copytree(original, tmp_path / "moved")


def test_the_best_and_the_latest_open_after_a_move(workdir):
    for which, step in (("best", 1), ("latest", 3)):
        run = load_run(workdir, which)
        assert all((array == step).all() for array in model_arrays(run.model).values())
    assert run.config.to_dict() == tiny.config().to_dict()
    assert run.vocabulary.words == ("rises", "été")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("workdir.json", json.dumps({"format": FORMAT + 1}), "Upgrade truce-jax"),
        ("workdir.json", None, "not a work directory"),
        ("config.json", '{"seed": ', r"config\.json: .* not JSON"),
        ("config.json", "{}", "settings are missing"),
        ("vocabulary.json", None, r"vocabulary\.json: .* missing"),
        ("vocabulary.json", '["rises"]', "decoder/embedding"),
        ("checkpoints", None, "there is no checkpoint"),
        ("checkpoints/1", None, "It was the best one.*--checkpoint=latest"),
        ("checkpoints/*/progress.json", "{}", "no earlier one is whole"),
    ],
)
def test_damage_gets_a_clear_message(workdir, name, content, message):
    for path in workdir.glob(name):
        if content is not None:
            path.write_text(content)
        else:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    with pytest.raises(InputError, match=message):
        load_run(workdir)


def test_a_folder_of_someone_elses_files_is_not_taken(tmp_path):
    (tmp_path / "train.log").touch()
    with WorkDirectory(tmp_path).lock():
        pass
    (tmp_path / "config.json").touch()
    with pytest.raises(InputError, match=r"overwrite config\.json"), WorkDirectory(tmp_path).lock():
        pass


@pytest.mark.parametrize("mode", [0o600, 0o644])
def test_what_holds_a_users_data_is_as_private_as_their_file(tmp_path, request, mode):
    request.addfinalizer(functools.partial(os.umask, os.umask(0o022)))
    data, directory = tmp_path / "mine.jsonl", WorkDirectory(tmp_path / "run")
    data.touch(mode)
    with directory.lock():
        directory.create(tiny.config(data__path=data), Vocabulary(("rises",)))
    for name in ("own_data", "own_data/mine.jsonl", "vocabulary.json", "checkpoints", "eval"):
        assert (directory.path / name).stat().st_mode & 0o044 == mode & 0o044, name
