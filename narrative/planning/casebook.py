"""The reviews of a log's cases, in which mined rules have the last word on what is news."""

import functools

import numpy as np

from narrative.claims.findings import Finding
from narrative.noticing.events.comparison import Comparison
from narrative.noticing.events.expectations import Expectations
from narrative.noticing.events.weighing import possible_alerts
from narrative.planning.chapters import Chapter
from narrative.planning.ranking import ranked
from narrative.planning.review import Review


class Casebook:
    """All the cases of one log, which share their rules."""

    def __init__(self, comparison: Comparison) -> None:
        self._comparison, self._expectations = comparison, Expectations(comparison)

    def review(self, chapter: Chapter) -> Review:
        return _CaseReview(chapter, self._expectations)

    def possible_alerts(self) -> np.ndarray:
        """For each case, whether it is worth judging in full for an alert."""
        return possible_alerts(self._comparison) | (self._expectations.suspicion > 0)

    def with_suspects(self, chapters: list[Chapter], most: int) -> list[Chapter]:
        """The `chapters` that looked worst at a glance, and the `most` that break most rules."""
        suspicion, chosen = self._expectations.suspicion, {one.indices[0]: one for one in chapters}
        for index in np.argsort(-suspicion, kind="stable")[:most].tolist():
            if suspicion[index]:
                chosen.setdefault(index, Chapter(self._comparison, range(index, index + 1)))
        return [chosen[index] for index in sorted(chosen)]


class _CaseReview(Review):
    def __init__(self, chapter: Chapter, expectations: Expectations) -> None:
        super().__init__(chapter)
        self._expectations = expectations

    @functools.cached_property
    def own_findings(self) -> list[Finding]:
        return ranked(self._expectations.applied(self.first, super().own_findings))
