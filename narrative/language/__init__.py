"""Surface realisation (§5.3): a small grammar of English and one of French.

>>> french = get_language("fr")
>>> french.sentence(Clause(french.subject("la personne"), "se lever"))
"La personne s'est levée."
>>> get_language("en").phrase(Clause(None, "dip", "in the middle", form="present"))
'dips in the middle'
"""

from narrative.language.dates import Dates
from narrative.language.figures import Figures
from narrative.language.languages import LANGUAGES, Language, get_language
from narrative.language.phrasebook import Phrasebook
from narrative.language.quantities import Resolution
from narrative.language.syntax import Clause, Phrase, Subject, Verbatim

__all__ = [
    "LANGUAGES",
    "Clause",
    "Dates",
    "Figures",
    "Language",
    "Phrase",
    "Phrasebook",
    "Resolution",
    "Subject",
    "Verbatim",
    "get_language",
]
