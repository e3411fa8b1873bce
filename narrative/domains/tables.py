"""Typed access to the tables of a TOML file, with errors that name the place."""

import dataclasses
import difflib
import json
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from narrative.errors import InputError


def toml_key(key: str) -> str:
    """A key as TOML spells it."""
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else toml_string(key)


def toml_string(text: str) -> str:
    """A string as TOML spells it: as in JSON, but that DEL must be escaped too."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def suggestion(word: str, choices: Collection[str]) -> str:
    """The way out of a mistyped word."""
    if close := difflib.get_close_matches(word, choices, n=1):
        return f"Did you mean {close[0]!r}?"
    return f"Use one of: {', '.join(sorted(choices)[:20])}." if choices else "None is defined."


@dataclasses.dataclass(frozen=True)
class Section:
    """One table, with the file and the path of keys that lead to it."""

    values: Mapping[str, Any]
    file: str
    path: str = ""

    def error(self, key: str | None, problem: str) -> InputError:
        place = self.path if key is None else self._path_to(key)
        return InputError(f"{self.file}: {place}: {problem}")

    def allow(self, *keys: str) -> None:
        """Refuses any other key, since a mistyped one would be ignored in silence."""
        for key in self.values:
            if key not in keys:
                raise self.error(key, f"unknown key. {suggestion(key, keys)}")

    def text(self, key: str) -> str | None:
        value = self.values.get(key)
        if value is not None and not (isinstance(value, str) and value.strip()):
            raise self.error(key, f"found {value!r}. Give some text, in quotes.")
        return value

    def required_text(self, key: str) -> str:
        value = self.text(key)
        if value is None:
            raise self.error(key, f'missing. Add {key} = "...".')
        return value

    def choice(self, key: str, choices: Collection[str], default: str) -> str:
        if (value := self.text(key) or default) not in choices:
            raise self.error(key, f"found {value!r}. {suggestion(value, choices)}")
        return value

    def texts(self, key: str) -> tuple[str, ...]:
        value = self.values.get(key, [])
        if not isinstance(value, list) or not all(isinstance(x, str) and x.strip() for x in value):
            raise self.error(key, f'found {value!r}. Give a list of texts, such as ["a", "b"].')
        return tuple(value)

    def flag(self, key: str) -> bool:
        value = self.values.get(key, False)
        if not isinstance(value, bool):
            raise self.error(key, f"found {value!r}. Give true or false, without quotes.")
        return value

    def number(self, key: str) -> float | None:
        value = self.values.get(key)
        if value is not None and (isinstance(value, bool) or not isinstance(value, int | float)):
            raise self.error(key, f"found {value!r}. Give a number, without quotes.")
        return value

    def table(self, key: str, *allowed: str) -> "Section":
        value = self.values.get(key, {})
        if not isinstance(value, dict):
            raise self.error(key, f"found {value!r}. Give a table, under [{self._path_to(key)}].")
        table = Section(value, self.file, self._path_to(key))
        if allowed:
            table.allow(*allowed)
        return table

    def tables(self, key: str) -> Iterator["Section"]:
        value = self.values.get(key, [])
        if not isinstance(value, list) or not all(isinstance(x, dict) for x in value):
            raise self.error(key, f"not a list of tables. Start each with [[{key}]].")
        for number, values in enumerate(value, start=1):
            yield Section(values, self.file, f"{self._path_to(key)}[{number}]")

    def _path_to(self, key: str) -> str:
        return f"{self.path}.{toml_key(key)}" if self.path else toml_key(key)
