"""What a grammar realises: words, noun phrases and clauses, in no particular language."""

import dataclasses
from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

# Finite: rose, rises, has risen (in French, the first and third are both the passé composé).
# Without a subject: rise; (instead of) rising; (after) having risen.
Form: TypeAlias = Literal["past", "present", "perfect", "infinitive", "gerund", "anterior"]
Gender: TypeAlias = Literal["masculine", "feminine", "neuter", "common"]
FINITE = ("past", "present", "perfect")


class Verbatim(NamedTuple):
    """The user's own text. No rule of spelling, spacing or capitals changes it."""

    text: str


@dataclasses.dataclass(frozen=True)
class Subject:
    """A noun phrase, with what verbs, pronouns and possessives agree with.

    Attributes:
        words: The phrase itself.
        gender: `common` is the singular "they". French reads `common` as feminine, as it stands
            for *la personne*, and `neuter` as masculine.
        plural: Whether the verb is plural.
        negative: Whether it negates its clause, as "no alert" does.
    """

    words: "Phrase"
    gender: Gender = "neuter"
    plural: bool = False
    negative: bool = False


@dataclasses.dataclass(slots=True, unsafe_hash=True)  # A frozen one is slow to make.
class Clause:
    """A verb with its subject and complements, in the third person.

    Attributes:
        subject: Without one, the clause is a bare predicate, as in a caption.
        predicate: A verb in the infinitive and its fixed complements: "take a shower",
            "se laver les mains". `{their}` and `{themselves}`, or `{son}`, `{sa}` and `{ses}`,
            agree with the subject. `{}` takes `filler`.
        complements: What follows the predicate.
        adverb: Goes beside the verb: "he *also* went", "il est *aussi* allé".
        elliptic: Agree with the subject but leave it out, as after "and".
    """

    subject: Subject | None
    predicate: str
    complements: "Phrase" = ()
    _: dataclasses.KW_ONLY
    form: Form = "past"
    negated: bool = False
    passive: bool = False
    adverb: str = ""
    filler: "Phrase" = ()
    elliptic: bool = False


# Plain strings are split into words, to which the language's rules apply.
Phrase: TypeAlias = "str | Verbatim | Subject | Clause | Sequence[Phrase] | None"
Word: TypeAlias = str | Verbatim


def spelling(word: Word) -> str:
    return word.text if isinstance(word, Verbatim) else word
