"""Logs of people and of cases."""

import itertools
from collections.abc import Callable, Iterable
from typing import ClassVar

from narrative.data.calendar import PeriodKind
from narrative.data.log import EventLog
from narrative.errors import InputError
from narrative.mining.routine import is_paper, mine
from narrative.noticing.events.setup import Setup
from narrative.planning.casebook import Casebook
from narrative.planning.chapters import Chapter, chosen_chapters, on_day
from narrative.planning.episodes import episodes_of_cases, episodes_of_days
from narrative.planning.review import Review
from narrative.planning.selection import Selection
from narrative.telling import log_overview
from narrative.telling.log_accounts import IncidentAccount, PeriodAccount
from narrative.telling.topic import Account, Topic

_NOT_IN_THE_PAPER = {"earlier_only", "now", "watch", "ignore"}


class Events(Topic):
    noun = "a log of events"
    refuses: ClassVar = {"aggregate": "It is for series of numbers. Add --metric."}

    def periods(self) -> Iterable[PeriodAccount]:
        if is_paper(self.options.preset) and _NOT_IN_THE_PAPER.intersection(self.options.given()):
            raise InputError(
                "The paper's preset holds nothing out and raises no alerts. Drop it, or else "
                "--earlier_only, --now, --watch and --ignore."
            )
        setup, options = self._setup(), self.options
        chapters = chosen_chapters(setup, options.day)
        if setup.scheme.paper:
            return map(PeriodAccount, map(Selection, chapters))
        if setup.scheme.kind is not PeriodKind.CASE:
            return map(PeriodAccount, map(Review, chapters))
        casebook = Casebook(chapters[0].comparison)
        if options.most_unusual and options.day is None and options.subject is None:
            chapters = casebook.with_suspects(chapters, options.most_unusual)
        return map(PeriodAccount, map(casebook.review, chapters))

    def incidents(self) -> Iterable[IncidentAccount]:
        if (period := self.options.period) in (PeriodKind.WEEK, PeriodKind.MONTH):
            raise InputError(f"An incident lasts as many days as it does. Drop --period={period}.")
        setup, day = self._setup(), self.options.day
        chapters = chosen_chapters(setup, None)
        chosen = on_day(chapters, day, self.data.source) if day else chapters
        wanted = {chapter.days[0] for chapter in chosen}
        of_cases = setup.scheme.kind is PeriodKind.CASE
        review: Callable[[Chapter], Review] = Review
        if of_cases:
            casebook = Casebook(chapters[0].comparison)
            possible, review = casebook.possible_alerts(), casebook.review
            chapters = [chapter for chapter in chapters if possible[chapter.indices[0]]]
        found = []
        for _, own in itertools.groupby(chapters, lambda chapter: chapter.comparison):
            reviews = {chapter.indices[0]: review(chapter) for chapter in own}
            episodes = episodes_of_cases if of_cases else episodes_of_days
            found += [
                IncidentAccount(episode, told, reviews[episode.end])
                for episode, told in episodes(list(reviews.values()))
                if any(one.claim.period.day in wanted for one in episode.findings)
            ]
        return sorted(found, key=lambda one: one.frame.start)

    def overviews(self) -> Iterable[Account]:
        if self.history is not None:
            raise InputError("An overview tells one log alone. Drop --history.")
        if (period := self.options.period) in (PeriodKind.HOUR, PeriodKind.WEEK, PeriodKind.MONTH):
            raise InputError(f"An overview covers the whole log. Drop --period={period}.")
        setup = self._setup()
        if self.options.pronouns and setup.scheme.kind is PeriodKind.CASE:
            self.warnings.append("--pronouns has no effect on an overview of cases.")
        return log_overview.overview(setup)

    def _setup(self) -> Setup:
        routine = mine(self.history) if isinstance(self.history, EventLog) else self.history
        setup = Setup(self.data, routine, self.options)
        if later := len(self.data) - len(setup.record.log):
            events = "1 event comes" if later == 1 else f"{later:,} events come"
            self.warnings.append(
                f"{self.data.source}: {events} after --now, and nothing after that time is told. "
                f"The log runs until {self.data.start_iso(len(self.data) - 1)}."
            )
        return setup


TOPIC = Events
