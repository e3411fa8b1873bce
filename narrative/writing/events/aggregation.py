"""One sentence for a run of facts that would otherwise repeat each other's words.

Before: "A" was recorded 9 times, against a usual 3. "B" was recorded 8 times, against a usual 2.
After: "A" was recorded 9 times (usually 3) and "B" 8 times (usually 2).
"""

import dataclasses
from collections.abc import Hashable, Sequence

from narrative.language import Phrase
from narrative.plan import Fact, Kind, Mention, Role
from narrative.writing.events.events import Events
from narrative.writing.events.findings import Findings
from narrative.writing.events.lexicon import Lexicon
from narrative.writing.events.phrasebook import LogPhrases

LONGEST_LIST = 5


@dataclasses.dataclass(frozen=True)
class Aggregation:
    say: LogPhrases
    lexicon: Lexicon
    findings: Findings
    events: Events

    def run_length(self, mentions: Sequence[Mention]) -> int:
        """How many of the first mentions make one list. One makes none."""
        key = self._key(mentions[0])
        length = 1
        while key is not None and length < len(mentions) and self._key(mentions[length]) == key:
            length += 1
        # Two even lists read better than a full one and a straggler.
        return length if length <= LONGEST_LIST else min(LONGEST_LIST, (length + 1) // 2)

    def sentence(self, run: Sequence[Mention]) -> Phrase:
        first = run[0].fact
        if first.kind is Kind.MISSING and self.lexicon.is_action(first.label):
            return self.findings.missing(*(mention.fact for mention in run))
        alike = any((f.kind, f.oddity) == (first.kind, first.oddity) for f in self.findings.told)
        some = self.say("list.other" if alike else "list.some")
        verbless = not any(self.lexicon.wording(mention.fact.label) for mention in run)
        one_subject = all(self.lexicon.is_action(mention.fact.label) for mention in run)
        if first.kind is Kind.COUNT:
            opening = self.findings.scope(first)
            items = [
                self._count(mention.fact, i > 0 and verbless, i > 0 and one_subject)
                for i, mention in enumerate(run)
            ]
        elif first.kind is Kind.MISSING:
            opening = [self.findings.scope(first), self.say("list.missing", some=some)]
            items = [self._missing(mention.fact) for mention in run]
        else:
            opening = self.say(f"list.{first.oddity or 'plain'}", some=some)
            items = [
                self.events.item(
                    mention,
                    verbless=verbless,
                    elliptic=i > 0 and one_subject,
                )
                for i, mention in enumerate(run)
            ]
        self.lexicon.forget_label()
        return [opening, self.say.language.listed(items)]

    def _key(self, mention: Mention) -> Hashable:
        """Mentions with one key can share a sentence. `None` stands alone."""
        fact = mention.fact
        if len(mention.facts) > 1 or fact.drift or fact.role in (Role.WAKING, Role.RETIRING):
            return None
        if fact.labels or fact.without or fact.night or fact.run or fact.late or fact.endings:
            return None
        if fact.kind is Kind.COUNT and self.lexicon.is_sleep(fact.label):
            return None
        if fact.kind is Kind.COUNT and fact.usual:
            return fact.kind, fact.day, fact.not_yet
        if fact.kind is Kind.MISSING and self.lexicon.is_action(fact.label):
            return fact.kind, fact.day, fact.not_yet, fact.seen, fact.weekdays
        if fact.kind is Kind.MISSING and not fact.not_yet:
            return fact.kind, fact.day
        if fact.kind is not Kind.EVENT:
            return None
        timeless = self.events.clock.dates_only and fact.role is Role.MIDDLE
        if timeless and not (fact.oddity or self.lexicon.wording(fact.label)):
            return fact.kind
        return self.events.commented_oddity(mention)

    def _count(self, fact: Fact, verbless: bool, elliptic: bool) -> Phrase:
        assert fact.amount is not None
        only = self.findings.only(fact)
        if verbless:
            clause: Phrase = [
                self.lexicon.name(fact.label),
                only,
                self.say.language.times(fact.amount),
            ]
        else:
            clause = self.findings.repeated(fact.label, fact.amount, only, elliptic=elliptic)
        return [clause, self.findings.usual_count(fact)]

    def _missing(self, fact: Fact) -> Phrase:
        share = self.say("list.share", share=self.say.share(fact)) if fact.seen else None
        return [self.lexicon.indefinite(fact.label), share]
