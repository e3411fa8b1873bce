"""The languages: each folder here holds one, under its code."""

import functools
import importlib
import os
import pkgutil

from narrative.errors import InputError
from narrative.language.grammar import Grammar
from narrative.language.quantities import Quantities

LANGUAGES = tuple(
    one.name for one in pkgutil.iter_modules([os.path.dirname(__file__)]) if one.ispkg
)


class Language(Grammar, Quantities):
    """A grammar, joined with its way of writing quantities."""


@functools.cache
def get_language(code: str) -> Language:
    if code not in LANGUAGES:
        raise InputError(f"There is no language {code!r}. Use one of: {', '.join(LANGUAGES)}.")
    language: Language = importlib.import_module(f"{__package__}.{code}").LANGUAGE
    return language
