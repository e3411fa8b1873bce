"""The words of captions and summaries. The grammars in `narrative` inflect and join them."""

from narrative.realization import Clause, get_language
from truce_jax.captioning.repertoire import Program
from truce_jax.claims.checks import COMPARISONS

_FRENCH_PATTERNS = {
    "increase": "augmenter",
    "decrease": "baisser",
    "peak": "atteindre un pic",
    "dip": "passer par un creux",
    "highest": "être au plus haut",
    "lowest": "être au plus bas",
    "flat": "rester stable",
    "volatile": "fluctuer",
    "ends_higher": "finir plus haut qu'au départ",
    "ends_lower": "finir plus bas qu'au départ",
    "ends_same": "finir près de son niveau de départ",
}
_FRENCH_PLACES = {
    "beginning": "au début",
    "middle": "au milieu",
    "end": "à la fin",
    "throughout": "sur toute la période",
}

# English, then French. Verbs are infinitives; {0} and {1} take figures and times.
_SUMMARY_WORDS = {
    "series": ("the series", "la série"),
    "increase": ("rise", "augmenter"),
    "decrease": ("fall", "baisser"),
    "peak": ("peak", "culminer"),
    "dip": ("dip", "toucher un creux"),
    "after peak": ("fall to {0}", "redescendre à {0}"),
    "after dip": ("climb to {0}", "remonter à {0}"),
    "height of peak": (", at {0}", ", à {0}"),
    "height of dip": (", to {0}", ", à {0}"),
    "highest": ("reach its highest value", "atteindre son maximum"),
    "lowest": ("reach its lowest value", "atteindre son minimum"),
    "its highest": (", its highest value", ", son maximum"),
    "its lowest": (", its lowest value", ", son minimum"),
    "starts highest": ("start at its highest", "commencer à son maximum"),
    "starts lowest": ("start at its lowest", "commencer à son minimum"),
    "ends highest": ("end at its highest", "finir à son maximum"),
    "ends lowest": ("end at its lowest", "finir à son minimum"),
    "flat": ("stay", "rester"),
    "flat throughout": ("stay flat", "rester stable"),
    "volatile": ("fluctuate", "fluctuer"),
    "constant": ("stay constant at {0}", "rester constante à {0}"),
    "ends_higher": ("rise overall", "augmenter dans l'ensemble"),
    "ends_lower": ("fall overall", "baisser dans l'ensemble"),
    "ends_same": ("end close to where it started", "finir près de son point de départ"),
    "go": ("go", "passer"),
    "start": ("start at {0}", "commencer à {0}"),
    "finish": ("end at {0}", "finir à {0}"),
    "range": ("range", "varier"),
    "one value": ("has a single value, {0}", "ne compte qu'une valeur, {0}"),
    "no data": ("has no data", "ne contient aucune donnée"),
    "no trend": (", with no clear trend", ", sans tendance nette"),
    "no pattern": ("no pattern could be confirmed", "aucun motif n'a pu être confirmé"),
    "from to": ("from {0} to {1}", "de {0} à {1}"),
    "first last": ("going from {0} to {1}", "en passant de {0} à {1}"),
    "between": ("between {0} and {1}", "entre {0} et {1}"),
    "at": ("at {0}", "à {0}"),
    "and": ("and", "et"),
    "then": (", then", ", puis"),
    "beginning": ("early on", "au début"),
    "middle": ("in the middle", "au milieu"),
    "end": ("toward the end", "vers la fin"),
    "beginning middle": ("over the first two thirds", "pendant les deux premiers tiers"),
    "middle end": ("over the last two thirds", "pendant les deux derniers tiers"),
    "beginning middle end": ("in each third of the period", "dans chaque tiers de la période"),
    "throughout": ("over the whole period", "sur toute la période"),
}


def caption_text(program: Program, lang: str) -> str:
    """English is the decoder's. French comes from the program's meaning."""
    language = get_language(lang)
    if lang == "en":
        return program.words
    pattern, locate = program.claim
    place = None if pattern in COMPARISONS else _FRENCH_PLACES[locate]
    return language.phrase(Clause(None, _FRENCH_PATTERNS[pattern], place, form="present"))


def summary_words(key: str, lang: str) -> str:
    return _SUMMARY_WORDS[key][lang == "fr"]
