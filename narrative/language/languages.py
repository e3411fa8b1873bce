"""The languages: each folder here holds one, under its code."""

import functools
import importlib
from pathlib import Path

from narrative.errors import InputError
from narrative.language.grammar import Grammar
from narrative.language.quantities import Quantities

LANGUAGES = tuple(sorted(one.parent.name for one in Path(__file__).parent.glob("*/__init__.py")))


class Language(Grammar, Quantities):
    """A grammar, joined with its way of writing quantities."""


@functools.cache
def get_language(code: str) -> Language:
    if code not in LANGUAGES:
        raise InputError(f"There is no language {code!r}. Use one of: {', '.join(LANGUAGES)}.")
    language: Language = importlib.import_module(f"{__package__}.{code}").LANGUAGE
    return language
