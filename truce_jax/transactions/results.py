"""A report, and how it is laid out on a page."""

import dataclasses
from collections.abc import Callable, Sequence

from narrative.claims.claim import Claim
from narrative.showing.results import Fact, Result
from narrative.writing.sentences import Sentence
from truce_jax.transactions.claims import Course


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Report(Result):
    """One period of one measure. It runs from `start` up to `end`, which is not part of it.

    Attributes:
        value: The figure. It is None for a mean or a ratio of no rows.
        previous: That of the period before, or of the same part of it. None if the table lacks it.
        year_before: Likewise, a year earlier.
        drivers: The segments that stand out, the best explanation first. Each has its `segment`
            and its part of the `change`.
        parts: Segments that share no row, and last all other rows. They add up to the change.
    """

    value: float | None
    previous: float | None
    year_before: float | None
    drivers: Sequence[Fact]
    parts: Sequence[Fact] = dataclasses.field(repr=False)
    segments: Callable[[], Sequence[Result]] = dataclasses.field(repr=False)

    def panels(self) -> list[Result]:
        return [self, *self.segments()]

    def stated(self, sentence: Sentence) -> list[Claim]:
        return [one.claim for one in sentence.claims if isinstance(one, Course)]
