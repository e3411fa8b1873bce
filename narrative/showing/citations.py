"""Which sentences cite each piece of evidence.

Sentence 3 has the class `s3`, and all that it cites has `e3`. The stylesheet lights the one while
the other is pointed at, so no script is needed.
"""

from collections.abc import Collection, Iterable
from typing import TypeVar

from narrative.writing.sentences import Citation, Level, Mark, Named, Span

Placed = TypeVar("Placed", Mark, Level, Span)


class Citations:
    def __init__(self, cited: Iterable[tuple[Citation, int]]) -> None:
        """`cited` pairs each piece of evidence with the number of a sentence."""
        self.cited = list(cited)
        self.marks = self.each(Mark)
        self.named = [(one, n) for one, n in self.cited if isinstance(one, Named)]

    def without(self, names: Collection[str]) -> "Citations":
        """Leaves out what stands on lines or rows of these names, which another chart draws."""
        return Citations(
            (one, n) for one, n in self.cited if isinstance(one, Named) or one.on not in names
        )

    def each(self, kind: type[Placed]) -> dict[Placed, list[int]]:
        found: dict[Placed, list[int]] = {}
        for one, number in self.cited:
            if isinstance(one, kind):
                found.setdefault(one, []).append(number)
        return found

    def spans(self, drawn: Iterable[Span] = ()) -> dict[Span, list[int]]:
        """Those that a chart draws anyway, and those that are cited."""
        return {span: [] for span in drawn} | self.each(Span)

    def naming(self, name: str) -> list[int]:
        """The sentences that are about the whole of a line, row, layer or step."""
        return [number for one, number in self.named if name in one.names]

    def names(self) -> set[str]:
        """Every line, row or layer that is named or has evidence on it."""
        places = (one.names if isinstance(one, Named) else [one.on] for one, _ in self.cited)
        return set().union(*places)


def lit_by(numbers: Iterable[int]) -> str:
    """Classes to add to an element, each after a space."""
    return "".join(f" e{number}" for number in dict.fromkeys(numbers))
