"""Surface realisation (§5.3): a small grammar of English and one of French.

>>> french = get_language("fr")
>>> french.sentence(Clause(french.subject("la personne"), "se lever"))
"La personne s'est levée."
>>> get_language("en").phrase(Clause(None, "dip", "in the middle", form="present"))
'dips in the middle'
"""

from narrative.realization.dates import Dates
from narrative.realization.figures import Figures
from narrative.realization.languages import LANGUAGES, Language, get_language
from narrative.realization.phrasebook import Phrasebook
from narrative.realization.quantities import Resolution
from narrative.realization.syntax import Clause, Phrase, Subject, Verbatim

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
