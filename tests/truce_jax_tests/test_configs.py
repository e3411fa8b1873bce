import jax
import numpy as np
import pytest
from flax import nnx

from narrative.errors import InputError
from truce_jax.model.build import build_model
from truce_jax.model.spec import ModelSpec
from truce_jax.storage.configs import differences, load_config

STOCK_VOCABULARY = 776


def parameter_count(name):
    spec = ModelSpec.from_config(load_config(name).model)
    model = nnx.eval_shape(lambda: build_model(spec, STOCK_VOCABULARY))
    return sum(leaf.size for leaf in jax.tree.leaves(nnx.state(model, nnx.Param)))


@pytest.mark.parametrize("baseline", ["fc_enc", "lstm_enc", "conv_enc", "fft_enc"])
def test_baselines_match_truce_in_size(baseline):
    assert parameter_count(baseline) == pytest.approx(parameter_count("stock_paper"), rel=0.01)


@pytest.mark.parametrize(
    ("ablation", "keys"),
    [
        ("no_inference", {"loss.objective", "model.inference_size"}),
        ("no_keywords_paper", {"loss.keyword_weight"}),
        ("truce_d", {"model.kind", "model.encoder_size", "model.encoder_views"}),
    ],
)
def test_an_ablation_changes_one_thing(ablation, keys):
    assert set(differences(load_config("stock_paper"), load_config(ablation))) == keys


@pytest.mark.parametrize("kind", ["fc", "lstm", "conv", "fft"])
def test_a_baseline_reads_the_views_and_none_of_the_padding(kind):
    settings = {"model.kind": kind, "model.encoder_size": "8", "model.hidden_size": "8"}
    spec = ModelSpec.from_config(load_config("rich_enc", settings).model)
    encoder = build_model(spec, 10).encoder
    series = np.random.default_rng(0).uniform(20, 60, (2, 12)).astype("f4")
    padded = np.pad(series, ((0, 0), (0, 4)), constant_values=100)
    assert len(encoder.views) == 10
    found = encoder(padded, np.full(2, 12))
    np.testing.assert_allclose(found, encoder(series, None), atol=1e-5)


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
