import json
import struct

import jax
import numpy as np
import pytest
from flax import nnx
from tensorboardX.proto.event_pb2 import Event

from narrative.errors import InputError
from tests.truce_jax_tests.training import tiny
from truce_jax.data.sources import load_corpus
from truce_jax.data.vocabulary import Vocabulary
from truce_jax.evaluation.overlap import References
from truce_jax.evaluation.trained import TrainedSystem
from truce_jax.model.build import build_model
from truce_jax.model.spec import ModelSpec
from truce_jax.storage.runs import load_run, model_arrays
from truce_jax.storage.workdir import WorkDirectory
from truce_jax.training import warm_start
from truce_jax.training.loop import train


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_training_learns_and_the_saved_model_has_the_logged_perplexity(unbroken):
    lines = tiny.log(unbroken)
    assert [line["step"] for line in lines] == [tiny.STEPS_AN_EPOCH * n for n in range(1, 7)]
    assert lines[-1]["train/loss"] < lines[0]["train/loss"]
    run = load_run(unbroken)
    corpus = load_corpus(run.config.data)
    assert run.vocabulary == Vocabulary.from_examples(corpus.train, run.config.data.min_count)
    perplexity = TrainedSystem(run.model, run.vocabulary).perplexity(corpus.validation)
    assert perplexity == pytest.approx(min(line["validation/perplexity"] for line in lines))


def test_tensorboard_has_the_same_figures_as_the_log(unbroken):
    (path,) = (unbroken / "tensorboard").iterdir()
    data, found = path.read_bytes(), {}
    while data:  # A record is a length, its checksum, an event and its checksum.
        (size,) = struct.unpack_from("<Q", data)
        event, data = Event.FromString(data[12 : 12 + size]), data[16 + size :]
        found |= {(event.step, value.tag): value.simple_value for value in event.summary.value}
    lines = tiny.log(unbroken)
    expected = {(line["step"], tag): line[tag] for line in lines for tag in line if "/" in tag}
    assert found == pytest.approx(expected)


def test_the_named_metric_picks_the_best_and_another_seed_gives_another_run(
    unbroken, tmp_path, monkeypatch
):
    scripted = iter([0.1, 0.9, 0.2, 0.3, 0.4])
    monkeypatch.setattr(References, "score", lambda *_: {"cider": next(scripted)})
    config = tiny.config(seed=1, train__best_by="cider", train__epochs=9, train__validate_every=2)
    config.train.kept_epochs = 3
    progress = train(config, tmp_path)

    validated = [line["epoch"] for line in tiny.log(tmp_path) if "validation/cider" in line]
    assert validated == [2, 4, 6, 8, 9]
    assert (progress.best_value, progress.finished) == (0.9, True)
    epochs = [step / tiny.STEPS_AN_EPOCH for step in WorkDirectory(tmp_path).checkpoints.steps()]
    assert epochs == [9, 8, 6, 4, 3]  # every third, the one before the last, and the best
    assert load_run(tmp_path).step == 4 * tiny.STEPS_AN_EPOCH
    assert load_run(tmp_path, "latest").step == 9 * tiny.STEPS_AN_EPOCH
    assert tiny.log(tmp_path)[0]["train/loss"] != tiny.log(unbroken)[0]["train/loss"]


def test_a_finished_run_is_left_alone_after_a_move_and_by_another_config(copied):
    before = contents(copied)
    assert train(tiny.config(), copied).finished
    with pytest.raises(InputError, match=r"another config \(seed is 0, not 1\)"):
        train(tiny.config(seed=1), copied)
    assert contents(copied) == before


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"train__best_by": "truth"}, "use one of perplexity"),
        ({"train__validate_every": 0}, "at least 1"),
        ({"train__kept_epochs": -1}, "at least 0"),
        ({"data__path": "nowhere.jsonl"}, "no such file"),
        ({"seed": -1}, "at least 0"),
        ({"model__kind": "gpt"}, "model.kind"),
        ({"data__min_count": 1000}, "lower data.min_count"),
        ({"train__init_from": "nowhere"}, "not a work directory"),
        ({"loss__objective": "elbo"}, "needs an inference network"),
    ],
)
def test_a_config_that_cannot_run_leaves_nothing_behind(tmp_path, changes, message):
    for workdir in (tmp_path, tmp_path / "new" / "run"):
        with pytest.raises(InputError, match=message):
            train(tiny.config(**changes), workdir)
        assert list(tmp_path.iterdir()) == []


def test_a_baseline_with_nothing_to_train_gets_only_its_config(tmp_path):
    assert train(tiny.config(model__kind="nearest"), tmp_path) is None
    assert WorkDirectory(tmp_path).config().model.kind == "nearest"
    with pytest.raises(InputError, match="no trained model"):
        load_run(tmp_path)


def own_file(path, count):
    random = np.random.default_rng(0)
    with path.open("w") as file:
        for index in range(count):
            values = np.linspace(0, (-1) ** index, 5 + 7 * index) + random.random(5 + 7 * index) / 9
            caption = ("increases enormously", "tumbles at the end")[index % 2]
            print(json.dumps({"series": values.tolist(), "caption": caption}), file=file)
    return path


def test_own_data_trains_on_from_another_run_with_new_words(unbroken, tmp_path, capsys):
    path, workdir = own_file(tmp_path / "mine.jsonl", 20), tmp_path / "run"
    frozen = {"optimizer__text_rate": 0, "optimizer__module_rate": 0, "model__hidden_size": 99}
    settings = {"data__path": path, "train__init_from": unbroken, "train__epochs": 1, **frozen}
    config = tiny.config(**settings, labels__keywords__decrease="nosedives")
    train(config, workdir)
    assert "model section replaces the config's" in capsys.readouterr().err

    source, run = load_run(unbroken), load_run(workdir)
    assert run.vocabulary.words[:-2] == source.vocabulary.words
    assert set(run.vocabulary.words[-2:]) == {"enormously", "tumbles"}
    assert run.config.labels.keywords.decrease.endswith(", nosedives")
    assert run.config.labels.keywords.decrease.startswith("decreas")
    grown = model_arrays(run.model)
    for name, array in model_arrays(source.model).items():
        if name != "usage":
            np.testing.assert_array_equal(grown[name][: len(array)], array)

    assert train(config, workdir).finished
    with pytest.raises(InputError, match=r"labels\.keywords\.decrease"):
        train(tiny.config(**settings, labels__keywords__decrease="craters"), workdir)
    own_file(path, 21)
    with pytest.raises(InputError, match="began on other data"):
        train(config, workdir)
    path.unlink()
    moved = workdir.rename(tmp_path / "moved")
    assert len(load_corpus(load_run(moved).config.data).train) == 16


def test_the_bundled_model_is_a_source_whose_variables_all_carry_over():
    source = warm_start.load_source("bundled")
    config = warm_start.inherit(tiny.config(), source.config)
    vocabulary = warm_start.extend_vocabulary(source.vocabulary, Vocabulary(("zigs", "zags")))
    spec = ModelSpec.from_config(config.model)
    shapes = nnx.eval_shape(lambda: build_model(spec, len(vocabulary)))
    model = jax.tree.map(lambda leaf: np.full(leaf.shape, np.nan, leaf.dtype), shapes)
    warm_start.transfer(source, model)
    untouched = {name: np.isnan(array) for name, array in model_arrays(model).items()}
    assert all(not mask.any() or len(mask) == len(vocabulary) for mask in untouched.values())
    assert (
        untouched["decoder/output_bias"].tolist() == [False] * len(source.vocabulary) + [True] * 2
    )
