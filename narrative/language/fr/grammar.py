"""French clauses, noun phrases and typography."""

import dataclasses
import functools
import re
from typing import ClassVar

from narrative.language.fr import inflection
from narrative.language.grammar import Grammar, check_slots, split_words
from narrative.language.syntax import FINITE, Clause, Phrase, Subject, Word

_POSSESSIVES = {"{son}": ("son", "leur"), "{sa}": ("sa", "leur"), "{ses}": ("ses", "leurs")}
_FEMININE = {
    "un": False,
    "du": False,
    "le": False,
    "une": True,
    "la": True,
    "il": False,
    "elle": True,
}
_ELIDED_PREFIX = re.compile(r"(?i)((?:[ldsn]|qu|jusqu)')(.*)")
# The adverbs that stand after "pas" ("n'a pas encore pris"). Others precede it.
_AFTER_NEGATION = ("encore", "non plus")


@functools.lru_cache(maxsize=4096)  # The same few phrases make up every text.
def _split(text: str) -> tuple[str, ...]:
    """Words, with an elided one apart from the next."""
    words: list[str] = []
    for word in split_words(text.replace("’", "'")):
        match = _ELIDED_PREFIX.fullmatch(word)
        words += [part for part in match.groups() if part] if match else [word]
    return tuple(words)


def _is_feminine(subject: Subject | None) -> bool:
    return subject is not None and subject.gender in ("feminine", "common")


def _parse(predicate: str) -> tuple[bool, str, list[str]]:
    """Whether the verb is reflexive, the verb, and what follows it."""
    words = _split(predicate)
    reflexive = words[0] in ("se", "s'") and len(words) > 1
    return reflexive, words[reflexive], [*words[reflexive + 1 :]]


class FrenchGrammar(Grammar):
    code, name = "fr", "french"
    nouns_have_gender = True
    _indefinite = ("un", "une", "des")
    _and = "et"
    _quotes = ("«\u00a0", "\u00a0»")
    _space_before: ClassVar[dict[str, str]] = {":": "\u00a0", ";": "\u00a0"}
    _attaching = "('"
    _words_of = staticmethod(_split)

    def caption(self, predicate: str) -> Phrase:
        return Clause(None, predicate, form="present")  # It is given in the infinitive.

    def subject(self, text: str) -> Subject:
        marked = re.fullmatch(r"(.+?)\s*\(([mf])\)", text.strip())
        words = _split(marked.group(1) if marked else text)
        feminine = marked.group(2) == "f" if marked else _FEMININE.get(words[0].lower())
        if feminine is None:
            raise ValueError(
                f"the gender of {text!r} does not show. Start with un, une, le or la, or end "
                "with (m) or (f)."
            )
        plural = words[0].lower() in ("les", "des", "ses", "plusieurs")
        return Subject(words, "feminine" if feminine else "masculine", plural)

    def noun(self, text: str, *, owner: Subject | None = None, time: str = "") -> Phrase:
        parsed = self.subject(text)
        index = 2 if parsed.plural else int(_is_feminine(parsed))
        if owner is None:
            determiner = ("le", "la", "les")[index]
        else:
            determiner = _POSSESSIVES[("{son}", "{sa}", "{ses}")[index]][owner.plural]
        return [determiner, self.bare(parsed), ("de", time) if time else None]

    def no(self, text: str) -> Subject:
        parsed = self.subject(text)
        determiner = inflection.agreed("aucun", feminine=_is_feminine(parsed), plural=parsed.plural)
        return dataclasses.replace(parsed, words=[determiner, self.bare(parsed)], negative=True)

    def bare(self, noun: Subject) -> list[Word]:
        words = self.words(noun)
        return words[1:] if words[0] in (*_FEMININE, "l'", "les", "des", "du") else words

    def check_predicate(self, predicate: str) -> None:
        check_slots(predicate, tuple(_POSSESSIVES))
        try:
            inflection.conjugation(_parse(predicate)[1])
        except ValueError as error:
            example = '"prendre une douche" or "se lever"'
            raise ValueError(f"{error} Start with an infinitive, as in {example}.") from None

    def _pronoun(self, subject: Subject) -> str:
        return ("elle" if _is_feminine(subject) else "il") + "s" * subject.plural

    def _predicate(self, clause: Clause) -> Phrase:
        reflexive, verb, rest = _parse(clause.predicate)
        group = _verb_group(clause, verb, rest, reflexive)
        article = inflection.partitive_length(verb, rest)
        if clause.negated and article and verb != "être":
            rest = ["de", *rest[article:]]
        plural = clause.subject is not None and clause.subject.plural
        slots: dict[str, Phrase] = {slot: forms[plural] for slot, forms in _POSSESSIVES.items()}
        slots["{}"] = clause.filler
        return [group, [slots.get(word, word) for word in rest]]

    def _respelled(self, words: list[Word]) -> list[Word]:
        return inflection.respelled(words)


def _verb_group(clause: Clause, verb: str, rest: list[str], reflexive: bool) -> list[str]:
    """Negation, reflexive pronoun, auxiliaries, adverb and verb: "ne s'est pas encore levée"."""
    plural = clause.subject is not None and clause.subject.plural
    participle = inflection.conjugation(verb)[0]
    agreeing = inflection.agreed(participle, feminine=_is_feminine(clause.subject), plural=plural)
    if clause.form in ("present", "infinitive", "gerund"):
        verbs = ["être", agreeing] if clause.passive else [verb]
    elif clause.passive:
        verbs = ["avoir", "été", agreeing]
    elif reflexive:
        verbs = ["être", agreeing if _reflexive_agrees(verb, rest) else participle]
    else:
        verbs = ["être", agreeing] if inflection.takes_etre(verb, rest) else ["avoir", participle]
    ne, pas = ("ne", "pas") if clause.negated else ("", "")
    ne = "ne" if clause.subject and clause.subject.negative else ne
    se = "se" if reflexive else ""
    if clause.form not in FINITE:
        return [ne, pas, se, verbs[0], clause.adverb, *verbs[1:]]
    finite = inflection.conjugation(verbs[0])[1 + plural]
    modifiers = [pas, clause.adverb] if clause.adverb in _AFTER_NEGATION else [clause.adverb, pas]
    return [ne, se, finite, *modifiers, *verbs[1:]]


def _reflexive_agrees(verb: str, rest: list[str]) -> bool:
    """Not in "s'est lavé les mains", "s'est fait coiffer" or "s'est rendu compte"."""
    fixed = verb in ("faire", "laisser") or (verb == "rendre" and rest[:1] == ["compte"])
    return not (
        fixed or verb in inflection.INDIRECT_REFLEXIVES or inflection.has_direct_object(verb, rest)
    )
