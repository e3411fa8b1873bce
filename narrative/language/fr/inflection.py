"""French morphology: verb forms, auxiliaries, elision and contraction."""

import functools
import re
import unicodedata

from narrative.language.syntax import Verbatim, Word, spelling

# An ending, and what replaces it in the past participle and in the third persons of the present.
# The longest ending that fits is used, so "venir" also gives "revenir". "^" asks for a whole verb.
_ENDING_ROWS = """
^être été est sont, ^avoir eu a ont, ^aller allé va vont, er é e ent, oyer oyé oie oient,
uyer uyé uie uient, ayer ayé aie aient, ir i it issent, dre du d dent,
faire fait fait font, prendre pris prend prennent, mettre mis met mettent,
battre battu bat battent, venir venu vient viennent, tenir tenu tient tiennent,
dormir dormi dort dorment, ^sortir sorti sort sortent, ressortir ressorti ressort ressortent,
^partir parti part partent, repartir reparti repart repartent, sentir senti sent sentent,
repentir repenti repent repentent,
mentir menti ment mentent, servir servi sert servent, courir couru court courent,
mourir mort meurt meurent, ouvrir ouvert ouvre ouvrent, ffrir ffert ffre ffrent,
cueillir cueilli cueille cueillent, quérir quis quiert quièrent, fuir fui fuit fuient,
vêtir vêtu vêt vêtent, bouillir bouilli bout bouillent, faillir failli faille faillent,
boire bu boit boivent, croire cru croit croient, lire lu lit lisent, dire dit dit disent,
crire crit crit crivent, rire ri rit rient, uire uit uit uisent, suffire suffi suffit suffisent,
vivre vécu vit vivent, suivre suivi suit suivent, indre int int ignent,
aître u aît aissent, naître né naît naissent, connaître connu connaît connaissent,
croître cru croît croissent, ^croître crû croît croissent, clure clu clut cluent,
inclure inclus inclut incluent, clore clos clôt closent, rompre rompu rompt rompent,
soudre solu sout solvent, dissoudre dissous dissout dissolvent, coudre cousu coud cousent,
moudre moulu moud moulent, vaincre vaincu vainc vainquent, plaire plu plaît plaisent,
taire tu tait taisent, traire trait trait traient, voir vu voit voient,
cevoir çu çoit çoivent, ^devoir dû doit doivent, pouvoir pu peut peuvent,
savoir su sait savent, vouloir voulu veut veulent, valoir valu vaut valent,
mouvoir mu meut meuvent, pleuvoir plu pleut pleuvent, asseoir assis assied asseyent
"""
_ENDINGS = {row[0]: row[1:] for row in map(str.split, _ENDING_ROWS.split(","))}
_KEEPS_ONE_CONSONANT = re.compile(r"(ach|g|^p|mod|cis|mart|harc|déc|démant|fur|hal)e[lt]er$")


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_WITH_ETRE = _set(
    "aller apparaître arriver décéder devenir entrer intervenir mourir naître partir parvenir "
    "provenir réapparaître redevenir repartir rester retomber revenir survenir tomber venir"
)
# These take avoir when they have a direct object: "est sortie", but "a sorti le chien".
_WITH_EITHER = _set(
    "descendre monter passer redescendre remonter rentrer repasser ressortir retourner sortir"
)
# After these, "du" and "des" hold the preposition "de", and begin no direct object.
_GOVERNS_DE = (_WITH_EITHER - {"passer", "repasser"}) | _set(
    "absenter approcher bénéficier changer déconnecter dépendre discuter disposer écarter "
    "éloigner jouer lever manquer occuper parler plaindre profiter rapprocher relever retirer "
    "souffrir souvenir"
)
# Their "se" is an indirect object, with which a participle does not agree.
INDIRECT_REFLEXIVES = _set(
    "demander écrire mentir nuire parler permettre plaire sourire succéder téléphoner"
)
_DETERMINERS = _set(
    "le la les un une son sa ses leur leurs ce cet cette ces quelques plusieurs deux trois"
)
_TIMES = _set("matin soir nuit midi après-midi lendemain veille week-end")


@functools.lru_cache(maxsize=1024)
def conjugation(verb: str) -> tuple[str, str, str]:
    """The past participle, and the singular and plural third persons of the present."""
    fitting = [ending for ending in _ENDINGS if f"^{verb}".endswith(ending)]
    if not fitting or (verb.endswith("oir") and max(fitting, key=len) == "ir"):
        raise ValueError(f"{verb!r} is not the infinitive of a verb that the grammar knows.")
    ending = max(fitting, key=len)
    stem = f"^{verb}".removesuffix(ending).lstrip("^")
    participle, singular, plural = _ENDINGS[ending]
    stressed = _stressed(stem, verb) if ending == "er" else stem
    return stem + participle, stressed + singular, stressed + plural


def _stressed(stem: str, verb: str) -> str:
    """The stem before a silent ending: lève, répète, appelle, achète."""
    if re.search("e[lt]$", stem) and not _KEEPS_ONE_CONSONANT.search(verb):
        return stem + stem[-1]
    return re.sub(
        r"e(?=(?:[cmnpsvlt]|vr)$)|é(?=(?:[^aeiouyé]|[bcdgtv][rl]|ch|gn|gu|qu)$)", "è", stem
    )


def agreed(participle: str, *, feminine: bool, plural: bool) -> str:
    word = participle + "e" if feminine else participle
    return word + "s" if plural and not word.endswith("s") else word


def partitive_length(verb: str, rest: list[str]) -> int:
    """How many words make the indefinite article of a direct object: "une", "de la"; or 0."""
    if rest[:1] in (["un"], ["une"]):
        return 1
    if verb in _GOVERNS_DE or verb in _WITH_ETRE or not rest:
        return 0
    if rest[0] in ("du", "des"):
        return 1
    return 2 if rest[:2] in (["de", "la"], ["de", "l'"]) else 0


def has_direct_object(verb: str, rest: list[str]) -> bool:
    if not rest or (len(rest) > 1 and rest[1] in _TIMES and verb != "passer"):
        return False
    first = rest[0]
    determined = first in _DETERMINERS or first == "l'" or first[0] == "{" or first[0].isdigit()
    return determined or partitive_length(verb, rest) > 0


def takes_etre(verb: str, rest: list[str]) -> bool:
    return verb in _WITH_ETRE or (verb in _WITH_EITHER and not has_direct_object(verb, rest))


_ASPIRATED = re.compile(
    r"h(â|a(?!b|llu|lei|lt[eè]r|rmon|meç)|ér(o|os|on|isson)$|eurt|ers|ern|êtr|ib[o]|iérar|iss|it$"
    r"|o(bb|ch|ck|l[dl]|ma?e?r|nt|ok|qu|rs|t|u)|u(b|it|rl|tt|ée|ss))"
)
_NO_ELISION = re.compile(r"onz|oui$|ouist|y(?!$|eux)")


def starts_with_vowel_sound(word: str) -> bool:
    """Whether the word before elides: l'heure, but la halte, le yoga and de onze heures."""
    word = word.lower()
    if not word or _ASPIRATED.match(word) or _NO_ELISION.match(word):
        return False
    return unicodedata.normalize("NFD", word)[0] in "aeiouyhœæ"


_ELIDED = _set("le la de ne se que lorsque puisque jusque")
_BEFORE_VOWEL = {"sa": "son", "ce": "cet"}
_CONTRACTED = {
    ("de", "le"): "du",
    ("de", "les"): "des",
    ("de", "des"): "de",
    ("de", "du"): "de",
    ("à", "le"): "au",
    ("à", "les"): "aux",
}


def respelled(words: list[Word]) -> list[Word]:
    """Elides and contracts, from the right, so that "de le hôpital" gives "de l'hôpital"."""
    done: list[Word] = []
    for word in reversed(words):
        if done and isinstance(word, str):
            if isinstance(done[-1], str) and (word, done[-1]) in _CONTRACTED:
                word = _CONTRACTED[word, spelling(done.pop())]
            if done:
                word = _before(word, done[-1])
        done.append(word)
    return done[::-1]


def _before(word: str, following: Word) -> str:
    if word == "si":
        return "s'" if following in ("il", "ils") else word
    if word not in _ELIDED and word not in _BEFORE_VOWEL:
        return word
    # Whether the h or y of a name is sounded cannot be known, and "de Hugo" is never wrong.
    unknown = isinstance(following, Verbatim) and following.text[:1].lower() in "hy"
    if unknown or not starts_with_vowel_sound(spelling(following)):
        return word
    return _BEFORE_VOWEL.get(word, word[:-1] + "'")
