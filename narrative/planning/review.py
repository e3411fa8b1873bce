"""What a story tells by default: the findings against a held-out routine, and its two ends."""

import collections
import dataclasses
import functools
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from narrative.claims.claim import Claim
from narrative.claims.events.amounts import Drift, Duration, Missing, Tally
from narrative.claims.events.occurrences import Event, OddOrder, Role
from narrative.claims.events.pauses import Silence
from narrative.claims.findings import Finding, Severity
from narrative.claims.remarks import Empty, Ordinary, RecordEnds, ShortHistory, Unjudged, Untold
from narrative.data.calendar import PeriodKind
from narrative.data.times import DAY
from narrative.history.timeline import NONE
from narrative.noticing.events.bedtime import is_usual_bedtime
from narrative.noticing.events.drift import drifts
from narrative.noticing.events.setup import FEWEST_PERIODS
from narrative.noticing.events.weighing import as_acts, coming_night, notice, weighed
from narrative.planning.chapters import Chapter
from narrative.planning.mentions import Alert, Draft, Mention
from narrative.planning.network import Network
from narrative.planning.ranking import ranked

_MOST_FACTS = 10
_MOST_ALIKE = 2  # facts of one kind about one label
_MOST_SUMMED_UP = 6
_HARM_OF_A_GAP = 3.0


class Review:
    """What the detectors find in one chapter, and the mentions and remarks that tell it."""

    def __init__(self, chapter: Chapter) -> None:
        self.chapter, self._comparison, self._record = chapter, chapter.comparison, chapter.record
        self._periods = [self._comparison.judged(index, chapter.held) for index in chapter.indices]
        self.first, self._sleep = self._periods[0], chapter.setup.scheme.sleep
        self._can_judge = self.first.presence.whole >= FEWEST_PERIODS

    @functools.cached_property
    def own_findings(self) -> list[Finding]:
        """Alerts first, and then the notes that matter most."""
        comparison, found = self._comparison, []
        if self._can_judge:
            found = [self._dated(one) for day in self._periods for one in notice(comparison, day)]
        if self.chapter.stretch is PeriodKind.WEEK:
            found += weighed(self.first, drifts(self.first, self.chapter.days[0]))
        # A week tells a silence once, as it stands on its last day.
        silences = [one for one in found if isinstance(one.claim, Silence)]
        latest = {one.claim.start: one for one in silences}.values()
        return ranked(one for one in found if one not in silences or one in latest)

    @functools.cached_property
    def findings(self) -> list[Finding]:
        """With those of the night that closes the period, which the next one owns."""
        if self.chapter.stretch or not self._can_judge:
            return self.own_findings
        found = ranked([*self.own_findings, *coming_night(self._comparison, self.first)])
        # A day with a gap has its note anyway.
        return found if self.gaps else self.chapter.noteworthy.kept(found)

    @functools.cached_property
    def gaps(self) -> list[Finding]:
        gaps = self.chapter.gaps()
        return [Finding(gap, severity=Severity.NOTE, harm=_HARM_OF_A_GAP) for gap in gaps]

    @functools.cached_property
    def draft(self) -> Draft:
        mentions = _mentions(self._with_ends(self._told))
        if not self._can_judge:
            mentions += self._summary(mentions)
        # No rule needs to link the two ends of an ordinary case, or one night to the next.
        nights = all(one.claim.code == self._sleep for one in mentions if one.position is not None)
        bare = nights or (self.first.is_case and not self._told)
        network = self.chapter.network([] if bare else _positions(mentions))
        return Draft([self._as_usual(one, network) for one in mentions], network.edges)

    def only(self, findings: Sequence[Finding]) -> Draft:
        """A story of these findings, of this chapter or of others, and of nothing else."""
        mentions = _mentions(findings)
        return Draft(mentions, self.chapter.network(_positions(mentions)).edges)

    def remarks(self) -> Iterator[Finding | Claim]:
        """What limits the story, and that nothing stood out if all of its rows could be read."""
        rows = self.chapter.unread()
        unread = int(rows.sum())
        silences = [one.claim for one in self._told if isinstance(one.claim, Silence)]
        if not (self.chapter.positions or self._told):
            yield Empty(positions=self.chapter.positions)
        elif self._can_judge and not (self.findings or self.gaps or unread):
            yield Ordinary(found=self.findings, unjudged=unread)
        starts = [one.start for one in silences]
        yield from (gap for gap in self.gaps if gap.claim.start not in starts)
        # A silence that nothing follows has said where the record stops.
        stops = any(one.positions[0] + 1 == self.chapter.periods.owned.stop for one in silences)
        yield from (e for e in self.chapter.edges if not (stops and isinstance(e, RecordEnds)))
        told = set(self._told)
        if left_out := [[one] for one in self.findings if one not in told]:
            yield Untold(count=len(left_out), left_out=left_out)
        if not self._can_judge:
            periods, whole = self.first.presence.whole, self.first.known.whole & self.first.peers()
            yield ShortHistory(periods=periods, needed=FEWEST_PERIODS, whole=whole)
        if unread:
            yield Unjudged(reason="unread", count=unread, rows=rows)

    @functools.cached_property
    def _told(self) -> list[Finding]:
        """All that pass a threshold that the user chose; otherwise the most surprising few."""
        if self.chapter.setup.options.threshold is not None:
            return self.findings
        alike: collections.Counter = collections.Counter()
        told: list[Finding] = []
        for finding in self.findings:
            claim = finding.claim
            key = claim.code, claim.kind, isinstance(claim, Event) and claim.oddity
            alike[key] += 1
            # A week's drift is what a daily text cannot tell, so it is never crowded out.
            if isinstance(claim, Drift) or (alike[key] <= _MOST_ALIKE and len(told) < _MOST_FACTS):
                told.append(finding)
        return told

    def _dated(self, finding: Finding) -> Finding:
        claim = finding.claim
        if not (self.chapter.stretch and isinstance(claim, Tally) and claim.sums_up):
            return finding
        start = claim.period.day * DAY + self._comparison.setup.scheme.day_start
        return restated(finding, day=self._record.moment(start))

    def _with_ends(self, told: list[Finding]) -> list[Finding]:
        """Adds the events that open and close the story, or marks them if they are told anyway."""
        found = list(told)
        for position, role in self._ends().items():
            for place, one in enumerate(told):
                if isinstance(one.claim, Event) and position in one.claim.positions:
                    found[place] = one if one.claim.last_start else restated(one, role=role)
                    break
            else:
                # A first or last event is only worth a sentence where there is nothing else.
                if not told or role in (Role.WAKING, Role.RETIRING):
                    found.append(self._plain([position], role))
        return found

    def _ends(self) -> dict[int, Role]:
        """The events that open and close the story. A week needs none."""
        period, own = self.first, self.first.positions
        # With dates alone, no event of a day is its first or its last.
        unordered = self._record.timeline.dates_only and not period.is_case
        if self.chapter.stretch or unordered or not self.chapter.positions:
            return {}
        waking, last = int(self.chapter.periods.waking[period.index]), self.chapter.positions[-1]
        ends = {last: Role.RETIRING if last == own.stop else Role.LAST}
        if last == own.stop and any(
            isinstance(one.claim, Missing) and one.claim.code == self._sleep for one in self._told
        ):
            ends = {}  # "no sleep was recorded" and "went to bed" would seem to clash
        if waking == NONE:
            ends |= {own.start: Role.FIRST} if own else {}
            shares = self._record.timeline.shares_its_date
            return {at: Role.MIDDLE if shares(at) else role for at, role in ends.items()}
        woke = self._record.end(waking) is not None
        return ends | ({waking: Role.WAKING} if woke else {own.start: Role.FIRST})

    def _summary(self, mentions: list[Mention]) -> Iterator[Mention]:
        """With nothing to judge by, the commonest labels, each told once."""
        own = np.arange(self.first.positions.start, self._periods[-1].positions.stop)
        labels, told = self._record.timeline.label[own], _positions(mentions)
        for label in np.argsort(-np.bincount(labels), kind="stable")[:_MOST_SUMMED_UP]:
            positions = [at for at in own[labels == label].tolist() if at not in told]
            if positions and label != self._sleep:
                yield Mention([self._plain(positions, Role.MIDDLE)])

    def _plain(self, positions: list[int], role: Role) -> Finding:
        """An event that is told for the story's sake, with the share of periods that have it."""
        period = self.first
        claim = Event(**period.about(positions), repeats=len(positions), role=role)
        seen, out_of = int(period.presence.anywhere[claim.code]), period.presence.recorded
        reason = f"recorded in {seen} of {period.others(out_of)}"
        return as_acts(Finding(claim, probability=(seen + 0.5) / (out_of + 1), reason=reason))

    def _as_usual(self, mention: Mention, network: Network) -> Mention:
        """Marks a plain event that came at its usual hour."""
        position = mention.position
        if mention.severity or position is None or self._record.timeline.dates_only:
            return mention
        rules = network.temporal.get(position, ())
        usual = bool(rules) and all(rule.expected for rule in rules)
        if mention.claim.code == self._sleep:
            # Going back to bed is not a bedtime.
            usual = position in self.first.told.bed and is_usual_bedtime(self.first, position)
        return Mention([restated(mention.findings[0], as_usual=True)]) if usual else mention


def restated(finding: Finding, **fields: Any) -> Finding:
    """The same finding, with some of its claim's fields changed."""
    return dataclasses.replace(finding, claim=dataclasses.replace(finding.claim, **fields))


def _mentions(findings: Sequence[Finding]) -> list[Mention]:
    """One for each event with its duration, and one for each other finding, in the same order."""
    groups: dict[Hashable, dict[bool, Finding]] = collections.defaultdict(dict)
    for one in findings:
        position = _position(one.claim)
        own = groups[one if position is None else position]
        own.setdefault(isinstance(one.claim, Duration), one)
    mentions = []
    for own in groups.values():
        main, *rest = (own[key] for key in sorted(own))
        if isinstance(main.claim, OddOrder) and main.claim.expected:
            rest.append(main.claim.expected)
        mention = Mention([main, *rest])
        mentions.append(Alert(mention.findings) if mention.alerts else mention)
    return mentions


def _position(claim: Claim) -> int | None:
    """That of the one event which a claim is about, and which other claims may be about too."""
    if isinstance(claim, Event) or (isinstance(claim, Duration) and not claim.night):
        return None if claim.last_start else int(claim.positions[0])
    return None


def _positions(mentions: Iterable[Mention]) -> list[int]:
    return sorted(one.position for one in mentions if one.position is not None)
