"""Each language's grammar, joined with its way of writing quantities."""

from typing import TypeAlias

from narrative.errors import InputError
from narrative.realization.english import EnglishGrammar
from narrative.realization.french import FrenchGrammar
from narrative.realization.quantities import EnglishQuantities, FrenchQuantities


class English(EnglishGrammar, EnglishQuantities):
    pass


class French(FrenchGrammar, FrenchQuantities):
    pass


Language: TypeAlias = English | French
_LANGUAGES: dict[str, Language] = {"en": English(), "fr": French()}
LANGUAGES = tuple(_LANGUAGES)


def get_language(code: str) -> Language:
    """The grammar of "en" or "fr"."""
    if code not in _LANGUAGES:
        raise InputError(f"There is no language {code!r}. Use one of: {', '.join(LANGUAGES)}.")
    return _LANGUAGES[code]
