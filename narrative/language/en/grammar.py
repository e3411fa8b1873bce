"""English clauses, noun phrases and articles."""

import dataclasses
import re

from narrative.language.en import inflection
from narrative.language.grammar import Grammar, check_slots, split_words
from narrative.language.syntax import Clause, Phrase, Subject, Word, spelling

_PRONOUNS = {
    "masculine": ("he", "his", "himself"),
    "feminine": ("she", "her", "herself"),
    "neuter": ("it", "its", "itself"),
    "common": ("they", "their", "themselves"),
}
_ARTICLES = ("a", "an", "the")


def _pronouns(subject: Subject | None) -> tuple[str, str, str]:
    if subject is None:
        return _PRONOUNS["neuter"]
    return _PRONOUNS["common" if subject.plural else subject.gender]


class EnglishGrammar(Grammar):
    code, name = "en", "english"
    nouns_have_gender = False
    _indefinite = ("a", "an")
    _and = "and"
    _quotes = ("“", "”")

    def pronoun(self, subject: Subject) -> Subject:
        pronoun = super().pronoun(subject)
        return dataclasses.replace(pronoun, plural=pronoun.words == "they")

    def subject(self, text: str) -> Subject:
        words = text.removesuffix("(pl)").strip()
        return Subject(words, plural=words != text.strip())

    def noun(self, text: str, *, owner: Subject | None = None, time: str = "") -> Phrase:
        return [_pronouns(owner)[1] if owner else "the", time, self.bare(self.subject(text))]

    def no(self, text: str) -> Subject:
        parsed = self.subject(text)
        return dataclasses.replace(parsed, words=["no", self.bare(parsed)], negative=True)

    def bare(self, noun: Subject) -> tuple[str, ...]:
        words = split_words(str(noun.words))
        return words[1:] if words[0] in _ARTICLES else words

    def check_predicate(self, predicate: str) -> None:
        check_slots(predicate, ("{their}", "{themselves}"))
        verb = split_words(predicate)[0]
        inflected = (
            re.search(r"[aeiou].*([^e]ed|ing)$|[^sua]s$|^has$|^was$", verb) and verb != "embed"
        )
        if (
            inflected
            or inflection.is_irregular_past(verb)
            or verb in ("to", *_ARTICLES)
            or not re.fullmatch("[a-z-]+", verb)
        ):
            raise ValueError(
                f"{verb!r} is not the plain form of a verb. Start with one, in lower case and "
                'without "to", as in "take a shower".'
            )

    def _pronoun(self, subject: Subject) -> str:
        return _pronouns(subject)[0]

    def _predicate(self, clause: Clause) -> Phrase:
        verb, *rest = split_words(clause.predicate)
        if not rest:
            return _verb_group(clause, verb)
        _, possessive, reflexive = _pronouns(clause.subject)
        slots = {"{their}": possessive, "{themselves}": reflexive, "{}": clause.filler}
        return [_verb_group(clause, verb), [slots.get(word, word) for word in rest]]

    def _respelled(self, words: list[Word]) -> list[Word]:
        if "a" not in words and "an" not in words:
            return words
        respelled = list(words)
        for index, word in enumerate(words[:-1]):
            if word in ("a", "an"):
                vowel = inflection.starts_with_vowel_sound(spelling(words[index + 1]))
                respelled[index] = "an" if vowel else "a"
        return respelled


def _verb_group(clause: Clause, verb: str) -> list[str]:
    """Auxiliaries, negation, adverb and verb: "has not yet been closed"."""
    plural = clause.subject is not None and clause.subject.plural
    verbs = ["be", inflection.past_participle(verb)] if clause.passive else [verb]
    if clause.form in ("perfect", "anterior"):
        verbs = ["have", inflection.past_participle(verbs[0]), *verbs[1:]]
    modifiers = ["not" if clause.negated else "", clause.adverb]
    if clause.form == "infinitive":
        return [*modifiers, *verbs]
    if clause.form in ("gerund", "anterior"):
        return [*modifiers, inflection.gerund(verbs[0]), *verbs[1:]]
    if clause.negated and len(verbs) == 1 and verb != "be":
        verbs = ["do", verb]
    tensed = inflection.past if clause.form == "past" else inflection.present
    finite = tensed(verbs[0], plural=plural)
    if len(verbs) == 1 and verb != "be":
        return [*modifiers, finite]
    return [finite, *modifiers, *verbs[1:]]
