import json

import pytest

from narrative.errors import InputError
from truce_jax.storage import configs
from truce_jax.training import story
from truce_jax.training.job import check_settings


@pytest.mark.parametrize("name", configs.config_names())
def test_every_packaged_config_is_valid_and_survives_json(name, tmp_path):
    config = configs.load_config(name)
    (story.check_settings if name == "story" else check_settings)(config)
    path = tmp_path / "config.json"
    path.write_text(json.dumps(config.to_dict()))
    assert configs.load_config(str(path)).to_dict() == config.to_dict()


@pytest.mark.parametrize(
    ("key", "text", "value"),
    [
        ("seed", "3", 3),
        ("model.sharpness", "4", 4.0),
        ("optimizer.text_rate", "1e-4", 1e-4),
        ("labels.partial", "False", False),
        ("data.axis", "0,100", "0,100"),
        ("data.sources", "stock", ("stock",)),
        ("data.sources", "stock, synth", ("stock", "synth")),
        ("data.sources", "('stock',)", ("stock",)),
        ("data.classes", "[1, 2]", (1, 2)),
        ("data.classes", "()", ()),
        ("labels.keywords.crash", "crashes, collapses", "crashes, collapses"),
    ],
)
def test_an_override_takes_the_type_of_its_key(key, text, value):
    found = configs.flatten(configs.load_config("generated", {key: text}))[key]
    assert (found, type(found)) == (value, type(value))


@pytest.mark.parametrize(
    ("name", "overrides", "message"),
    [
        ("stok", {}, r"Did you mean stock\?"),
        ("base", {}, "no such config"),
        ("stock", {"train.epoch": "3"}, r"Did you mean train\.epochs\?"),
        ("stock", {"epochs": "3"}, r"Did you mean train\.epochs\?"),
        ("stock", {"train": "3"}, "It is a section"),
        ("stock", {"train.epochs": "2.5"}, "not a whole number"),
        ("stock", {"labels.partial": "maybe"}, "not true or false"),
        ("stock", {"model.pattern_channels": "8,wide"}, "'wide' is not a whole number"),
    ],
)
def test_mistakes_are_named(name, overrides, message):
    with pytest.raises(InputError, match=message):
        configs.load_config(name, overrides)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("config.train.epochs = 77", None),
        ("config.train.epoch = 77", r"mine\.py: config\.train\.epoch: there is no such key"),
        ("config.train.epochs = many", r"mine\.py: .*NameError"),
        ("config = None", "there is no config here"),
    ],
)
def test_a_config_in_the_users_own_file(tmp_path, line, message):
    path = tmp_path / "mine.py"
    path.write_text(
        "from truce_jax.configs import stock\n"
        f"def get_config():\n  config = stock.get_config()\n  {line}\n  return config\n"
    )
    if message:
        with pytest.raises(InputError, match=message):
            configs.load_config(str(path))
    else:
        changed = configs.differences(configs.load_config("stock"), configs.load_config(str(path)))
        assert list(changed) == ["train.epochs"]
