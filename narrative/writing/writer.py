"""The one writer: it words a plan, and gives each sentence the claims that it was made from."""

import functools
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Generic, TypeVar

from narrative.claims.claim import Claim
from narrative.claims.findings import Finding
from narrative.language import Phrase, Phrasebook
from narrative.planning.planner import Part, Plan, content_of
from narrative.writing.sentences import Citation, Sentence

Terms = TypeVar("Terms")
Words = TypeVar("Words", bound=Callable[..., Iterable[Phrase]])


class Style:
    """A book of phrases, such as `language/en/servers.toml`, and the functions that fill them in.

    There is a function for each kind of claim or of message. It takes one and the `Writer`, and
    yields a phrase for each sentence. Kinds that have none take the words of the `base` style.
    """

    def __init__(self, book: str, base: "Style | None" = None) -> None:
        self.book, self._base = book, base
        self.phrases = functools.singledispatch(self._inherited)

    def words(self, function: Words) -> Words:
        """Registers a function, for the type of its first parameter."""
        # `register` would evaluate every annotation, and `Phrase` refers to itself by name.
        self.phrases.register(next(iter(function.__annotations__.values())), function)
        return function

    def _inherited(self, content: object, writer: "Writer") -> Iterable[Phrase]:
        if self._base is None:
            raise TypeError(f"No words are known for {type(content).__name__}.")
        return self._base.phrases(content, writer)


COMMON = Style("common")  # for claims that read alike in every kind of text


class Writer(Generic[Terms]):
    """Writes one text, in reading order.

    `terms` makes what names this text's subject, times and values, and remembers what it has named.
    """

    def __init__(
        self, style: Style, lang: str, terms: "Callable[[Writer], Terms]", seed: str = ""
    ) -> None:
        self.style, self.say = style, Phrasebook(lang, style.book, seed)
        self.language = self.say.language
        self._open: list[Part] = []  # the parts that are being worded, the outermost first
        self._claims: list[Claim] = []
        self.marks: list[Citation] = []
        self.terms = terms(self)

    def write(self, plan: Plan) -> list[list[Sentence]]:
        paragraphs = (
            [self.sentence(phrase) for part in parts for phrase in self.phrases(part)]
            for parts in plan
        )
        return [sentences for sentences in paragraphs if sentences]

    def phrases(self, part: Part | Claim) -> Iterator[Phrase]:
        """Each phrase of a finding states its claim. A message joins its findings' phrases."""
        part = Finding(part) if isinstance(part, Claim) else part
        own = iter(self.style.phrases(content_of(part), self))
        while True:
            self._open.append(part)
            phrase = next(own, _DONE)
            self._open.pop()
            if phrase is _DONE:
                return
            if phrase is not None:
                if isinstance(part, Finding):
                    self.state(part.claim)
                yield phrase

    def clause(self, part: Part | Claim) -> Phrase:
        """The one phrase of a part, to be set inside another's sentence."""
        (phrase,) = self.phrases(part)
        return phrase

    @property
    def finding(self) -> Finding:
        """The finding whose claim is being worded, for its severity."""
        return next(part for part in reversed(self._open) if isinstance(part, Finding))

    def state(self, *claims: Claim) -> None:
        """Adds to the claims of the sentence under way."""
        self._claims += claims

    def cite(self, *marks: Citation) -> None:
        """Adds to what a chart shows for the sentence under way."""
        self.marks += marks

    def sentence(self, phrase: Phrase) -> Sentence:
        text = self.language.sentence(phrase)
        if not self._claims:
            raise TypeError(f"{text!r} states no claim, so nothing could check it.")
        sentence = Sentence(text, tuple(self.marks), tuple(dict.fromkeys(self._claims)))
        self._claims, self.marks = [], []
        return sentence

    def counted(self, count: int, key: str, **slots: Phrase) -> Phrase:
        """The phrase `KEY.one` or `KEY.many`, with the count as `{n}`."""
        form = "one" if count == 1 else "many"
        return self.say(f"{key}.{form}", n=self.language.number(count), **slots)


_DONE: Any = object()
