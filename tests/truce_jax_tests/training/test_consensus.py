import shutil

import numpy as np
import pytest
from pycocoevalcap.cider.cider import Cider

from narrative.errors import InputError
from tests.truce_jax_tests.training import tiny
from truce_jax.data.batching import pad_series
from truce_jax.data.sources import load_corpus
from truce_jax.data.text import normalise
from truce_jax.evaluation.trained import TrainedSystem
from truce_jax.storage.runs import load_run
from truce_jax.storage.workdir import WorkDirectory
from truce_jax.training import consensus
from truce_jax.training.loop import train

CONFIG = {"model__consensus": 2.0, "train__jitter": 1.5, "optimizer__text_rate": 0.05}


@pytest.fixture(scope="module")
def workdir(tmp_path_factory):
    folder = tmp_path_factory.mktemp("consensus")
    train(tiny.config(**CONFIG), folder)
    return folder


def test_the_saved_agreement_is_a_ridge_fit_to_coco_s_cider_on_the_training_split(workdir):
    run, examples = load_run(workdir), load_corpus(tiny.config().data).train
    references = {i: list(map(normalise, each.captions)) for i, each in enumerate(examples)}
    ciders = np.transpose(
        [
            Cider().compute_score(references, {i: [text] for i in references})[1]
            for text in TrainedSystem(run.model, run.vocabulary).program_captions()
        ]
    )
    assert ciders.std(axis=0).max() > 0.1
    priors = np.exp(run.model.log_prior(*pad_series([each.series for each in examples])))
    # A ridge regression is least squares with a row more for each weight.
    rows = np.vstack([priors, np.sqrt(consensus.RIDGE) * np.eye(4)])
    targets = np.vstack([ciders - ciders.mean(axis=0), np.zeros((4, 4))])
    expected = np.linalg.lstsq(rows, targets)[0] + ciders.mean(axis=0)
    np.testing.assert_allclose(run.model.agreement[...], expected, atol=1e-3)


def test_a_resumed_run_ends_with_the_same_agreement(workdir, tmp_path):
    copy = shutil.copytree(workdir, tmp_path / "run")
    checkpoints = WorkDirectory(copy).checkpoints
    checkpoints.remove(checkpoints.steps()[:1])
    train(tiny.config(**CONFIG), copy)
    tiny.assert_same_result(copy, workdir)


def test_a_model_whose_captions_read_the_series_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"model\.consensus"):
        train(tiny.config(model__kind="truce_d", **CONFIG), tmp_path)
