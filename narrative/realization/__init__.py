"""Surface realisation (§5.3): a small grammar of English and one of French.

>>> french = get_language("fr")
>>> french.sentence(Clause(french.subject("la personne"), "se lever"))
"La personne s'est levée."
>>> get_language("en").phrase(Clause(None, "dip", "in the middle", form="present"))
'dips in the middle'
"""

from typing import TypeAlias

from narrative.errors import InputError
from narrative.realization.english import EnglishGrammar
from narrative.realization.french import FrenchGrammar
from narrative.realization.quantities import EnglishQuantities, FrenchQuantities, Resolution
from narrative.realization.syntax import Clause, Phrase, Subject, Verbatim

__all__ = [
    "LANGUAGES",
    "Clause",
    "Language",
    "Phrase",
    "Resolution",
    "Subject",
    "Verbatim",
    "get_language",
]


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
