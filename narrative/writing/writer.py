"""The one writer: it words a plan, and gives each sentence the claims that it was made from."""

import functools
from collections.abc import Callable, Iterable, Iterator
from typing import Any, ClassVar, TypeVar

from narrative.claims.claim import Claim
from narrative.claims.findings import Finding
from narrative.claims.remarks import Ordinary
from narrative.language import Phrase, Phrasebook, Verbatim
from narrative.planning.planner import Message, Part, Plan, content_of
from narrative.writing.sentences import Citation, Sentence

Words = TypeVar("Words", bound=Callable[..., Iterable[Phrase]])


def _stock_phrase(claim: object, writer: "Writer") -> Iterator[Phrase]:
    if not isinstance(claim, Claim):
        raise TypeError(f"No words are known for {type(claim).__name__}.")
    yield writer.say(claim.kind, n=getattr(claim, "count", None))


class Writer:
    """Writes one text, in reading order.

    Each kind of text has a subclass, which names its `book` of phrases, quotes its subject, times
    and values, and remembers what it has said. A claim's words are the book's phrase for its
    kind, unless a function has been registered with `words`.
    """

    book: ClassVar[str] = "common"  # as in `language/en/BOOK.toml`
    period: str | None = None  # such as "day", in the text of one
    in_part = False  # whether only a part of that period was recorded
    finding: Finding  # the latest to be worded, for its severity
    _words: ClassVar[Any] = staticmethod(functools.singledispatch(_stock_phrase))

    def __init_subclass__(cls) -> None:
        inherited = cls._words
        cls._words = staticmethod(functools.singledispatch(lambda *given: inherited(*given)))

    def __init__(self, lang: str, seed: str = "") -> None:
        self.say = Phrasebook(lang, self.book, seed)
        self.language = self.say.language
        self._claims: list[Claim] = []
        self.marks: list[Citation] = []

    @classmethod
    def words(cls, function: Words) -> Words:
        """Registers a function that takes a claim or a message, of the type that it declares, and
        the writer. It yields a phrase for each sentence."""
        # `register` would evaluate every annotation, and `Phrase` refers to itself by name.
        cls._words.register(next(iter(function.__annotations__.values())), function)
        return function

    def write(self, plan: Plan) -> list[list[Sentence]]:
        paragraphs = (
            [self.sentence(phrase) for part in parts for phrase in self.phrases(part)]
            for parts in plan
        )
        return [sentences for sentences in paragraphs if sentences]

    def phrases(self, part: Part | Claim) -> Iterator[Phrase]:
        """Each phrase of a finding states its claim. A message joins its findings' phrases."""
        part = Finding(part) if isinstance(part, Claim) else part
        if isinstance(part, Finding):
            self.finding = part
        for phrase in self._words(content_of(part), self):
            if phrase is not None:
                if isinstance(part, Finding):
                    self.state(part.claim)
                yield phrase

    def clause(self, part: Part | Claim) -> Phrase:
        """The one phrase of a part, to be set inside another's sentence."""
        (phrase,) = self.phrases(part)
        return phrase

    def state(self, *claims: Claim) -> None:
        """Adds to the claims of the sentence under way."""
        self._claims += claims

    def stated(self, message: Message) -> list[Any]:
        """Its claims, which the sentence under way now carries."""
        self.state(*message.claims)
        return message.claims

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

    def weekdays(self, weekdays: tuple[int, ...], suffix: str = "", **slots: int) -> Phrase:
        """The days that a claim is judged against, if not all: "on Tuesdays", "at weekends"."""
        if not weekdays:
            return None
        group = "one" if len(weekdays) == 1 else "weekend" if min(weekdays) >= 5 else "working"
        name = self.language.weekday(weekdays[0])
        return self.say(f"weekdays.{group}{suffix}", weekday=name, **slots)

    def numbered(self, place: float, column: str | None) -> Phrase:
        """A place in a series that has no times: "epoch 12", or else "row 12"."""
        number = Verbatim(self.language.number(place))
        return [Verbatim(column), number] if column else self.say("row", number=number)


@Writer.words
def _ordinary(claim: Ordinary, writer: Writer) -> Iterator[Phrase]:
    yield writer.say(f"ordinary.{'in_part' if writer.in_part else writer.period}")
