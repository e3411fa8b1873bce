import numpy as np

from launch.bundle import export
from tests.truce_jax_tests.storage.test_format_1 import FIXTURE
from truce_jax.captioning import bundle, trained
from truce_jax.storage.runs import load_run, model_arrays


def test_an_exported_run_opens_as_the_bundled_model_does(tmp_path):
    stem = tmp_path / "model"
    exported = export(str(FIXTURE), stem, series=120)
    assert bundle.read_repertoire(stem).programs == exported.programs
    expected = model_arrays(load_run(FIXTURE).model)
    np.testing.assert_equal(model_arrays(trained.bundled_run(stem).model), expected)
