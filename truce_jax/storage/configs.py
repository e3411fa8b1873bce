"""Configs by name or path, changed from the command line, and stored as JSON."""

import ast
import difflib
import importlib
import json
import pkgutil
import runpy
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ml_collections import ConfigDict

from narrative.errors import InputError

_PACKAGE = "truce_jax.configs"
_OPEN_SECTION = "labels.keywords."  # Its keys are the names of modules, which are the user's own.
_KINDS = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text",
    tuple: "a list such as 1,2,3 or stock,synth",
}


def config_names() -> list[str]:
    modules = pkgutil.iter_modules(importlib.import_module(_PACKAGE).__path__)
    return sorted(module.name for module in modules if module.name != "base")


def load_config(name_or_path: str, overrides: Mapping[str, str] | None = None) -> ConfigDict:
    """A packaged config, a Python file with `get_config()`, or a work directory's config.json.

    `overrides` maps a key such as "train.epochs" to its value as typed.
    """
    if name_or_path in config_names():
        config = importlib.import_module(f"{_PACKAGE}.{name_or_path}").get_config()
    elif Path(name_or_path).is_file():
        config = with_defaults(_read_file(Path(name_or_path)), name_or_path)
    else:
        raise InputError(
            f"--config={name_or_path}: there is no such config or file."
            f"{_suggestion(name_or_path, config_names())} "
            f"The configs are {', '.join(config_names())}."
        )
    return override(config, overrides or {})


def override(config: ConfigDict, overrides: Mapping[str, str]) -> ConfigDict:
    """A locked copy of `config`, with each key set to the value that its text spells."""
    settings = flatten(config)
    for key, text in overrides.items():
        place = f"--config.{key}"
        current = _current(settings, key, place)
        settings[key] = _conform(_parse(text, current), current, place)
    if is_story(settings) != is_story(config):
        raise InputError(
            "--config.model.kind: the story model has keys of its own, so no other kind can take "
            "its place. Use --config=story for it, and another config for the others."
        )
    return unflatten(settings)


def with_defaults(config: Mapping[str, Any], source: object) -> ConfigDict:
    """Checks the keys and types of a config from outside, and adds the keys that it lacks."""
    if is_story(config):
        settings = flatten(importlib.import_module(f"{_PACKAGE}.story").get_config())
        if "data.path" not in flatten(config):  # It is of version 1, which had no warm start.
            settings["train.init_from"] = ""
    else:
        settings = flatten(importlib.import_module(f"{_PACKAGE}.base").paper_config())
    given = flatten(config)
    if any(key.startswith(_OPEN_SECTION) for key in given):
        settings = {k: value for k, value in settings.items() if not k.startswith(_OPEN_SECTION)}
    for key, value in given.items():
        place = f"{source}: config.{key}"
        settings[key] = _conform(value, _current(settings, key, place), place)
    return unflatten(settings)


def is_story(config: Mapping[str, Any]) -> bool:
    """Whether the config is for the interval model, which has keys of its own."""
    return flatten(config).get("model.kind") == "story"


def check_least(config: ConfigDict, least: Mapping[str, float]) -> None:
    for key, value in flatten(config).items():
        if key in least and not value >= least[key]:
            raise InputError(f"{key} must be at least {least[key]}, not {value}.")


def flatten(config: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """The settings under dotted keys, with tuples for JSON's lists."""
    settings = {}
    for key, value in config.items():
        if isinstance(value, Mapping | ConfigDict):
            settings.update(flatten(value, f"{prefix}{key}."))
        else:
            settings[f"{prefix}{key}"] = tuple(value) if isinstance(value, list) else value
    return settings


def unflatten(settings: Mapping[str, Any]) -> ConfigDict:
    # An empty section has no settings.
    nested: dict[str, Any] = {"labels": {"keywords": {}}} if "labels.partial" in settings else {}
    for key, value in settings.items():
        *sections, name = key.split(".")
        section = nested
        for part in sections:
            section = section.setdefault(part, {})
        section[name] = value
    return ConfigDict(nested).lock()


def differences(old: ConfigDict, new: ConfigDict) -> dict[str, str]:
    """Each key whose value differs, with the two values in words."""
    before, after = ({k: json.dumps(v) for k, v in flatten(c).items()} for c in (old, new))
    return {
        key: f"{key} is {before.get(key, 'unset')}, not {after.get(key, 'unset')}"
        for key in sorted(before.keys() | after.keys())
        if before.get(key) != after.get(key)
    }


def _read_file(path: Path) -> Mapping[str, Any]:
    try:
        if path.suffix == ".json":
            config = json.loads(path.read_bytes())
        else:
            config = runpy.run_path(str(path)).get("get_config", dict)()
    except Exception as error:  # The file is the user's code, and can fail in any way.
        raise InputError(f"{path}: the config fails: {type(error).__name__}: {error}") from error
    if not config or not isinstance(config, Mapping | ConfigDict):
        raise InputError(
            f"{path}: there is no config here. Give a JSON object, or a Python file whose "
            "get_config() returns an ml_collections.ConfigDict."
        )
    return config


def _current(settings: Mapping[str, Any], key: str, place: str) -> Any:
    if key in settings or key.startswith(_OPEN_SECTION):
        return settings.get(key, "")
    inside = [known for known in settings if known.startswith(f"{key}.")]
    hint = f" It is a section, with {', '.join(inside)}." if inside else _suggestion(key, settings)
    raise InputError(
        f"{place}: there is no such key.{hint} truce-train --print_config lists the keys."
    )


def _suggestion(word: str, known: Iterable[str]) -> str:
    names = list(known)
    close = [name for name in names if name.endswith(f".{word}")]
    close += difflib.get_close_matches(word, names, n=1)
    return f" Did you mean {close[0]}?" if close else ""


def _parse(text: str, current: Any) -> Any:
    if isinstance(current, str):
        return text
    if isinstance(current, bool):
        return {"true": True, "1": True, "false": False, "0": False}.get(text.lower(), text)
    if isinstance(current, tuple):
        items = (item.strip() for item in text.strip().strip("()[]").split(","))
        return tuple(_literal(item) for item in items if item)
    return _literal(text)


def _literal(text: str) -> Any:
    for convert in (int, float, ast.literal_eval):
        try:
            return convert(text)
        except (ValueError, SyntaxError):
            continue
    return text


def _conform(value: Any, current: Any, place: str) -> Any:
    """`value`, if it is of the same kind as `current`."""
    if type(current) is float and type(value) is int:
        return float(value)
    if type(value) is not type(current):
        kind = _KINDS.get(type(current), type(current).__name__)
        raise InputError(f"{place}: {value!r} is not {kind}.")
    if isinstance(current, tuple) and current:
        return tuple(_conform(item, current[0], place) for item in value)
    return value
