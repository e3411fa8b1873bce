import importlib

import jax
import pytest
from flax import nnx

from narrative.errors import InputError
from truce_jax.model.build import build_model
from truce_jax.model.spec import ModelSpec

STOCK_VOCABULARY = 776


def parameter_count(name):
    spec = ModelSpec.from_config(
        importlib.import_module(f"truce_jax.configs.{name}").get_config().model
    )
    model = nnx.eval_shape(lambda: build_model(spec, STOCK_VOCABULARY))
    return sum(leaf.size for leaf in jax.tree.leaves(nnx.state(model, nnx.Param)))


@pytest.mark.parametrize("baseline", ["fc_enc", "lstm_enc", "conv_enc", "fft_enc"])
def test_baselines_match_truce_in_size(baseline):
    assert parameter_count(baseline) == pytest.approx(parameter_count("stock_paper"), rel=0.01)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"kind": "gru"}, "model.kind"),
        ({"patterns": ["one"]}, "one for each"),
        ({"module_types": ["wiggle"] * 6}, "wiggle"),
        ({"hidden_size": 0}, "model.hidden_size"),
        ({"spread_locates": 9}, "from 0 to 6"),
        ({"split_decoder": True, "kind": "truce_d"}, "model.split_decoder"),
        ({"points": 1}, "model.points"),
    ],
)
def test_a_bad_model_setting_is_named(setting, message):
    with pytest.raises(InputError, match=message):
        ModelSpec.from_config(setting)
