"""The one planner: which findings a text tells, in what order, and in which paragraphs.

Each kind of text gives an outline, which is a row of sections. A section takes the findings of
some kinds, keeps the gravest, and arranges them.
"""

import dataclasses
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

from narrative.claims.claim import Claim
from narrative.claims.findings import Finding, Severity, gravest
from narrative.claims.remarks import Untold
from narrative.planning.ranking import ranked, surprise_of


@dataclasses.dataclass(frozen=True, eq=False)
class Message:
    """Findings that are worded together. A subclass says how they are related."""

    findings: Sequence[Finding]

    @property
    def claims(self) -> list[Any]:
        return [one.claim for one in self.findings]

    @property
    def severity(self) -> Severity | None:
        return gravest(one.severity for one in self.findings)

    @property
    def surprise(self) -> float:
        return surprise_of(self.findings)


Part: TypeAlias = Finding | Message
Plan: TypeAlias = list[list[Part]]  # by paragraph
PARAGRAPH = None  # starts one, in an outline or among what a section has arranged


@dataclasses.dataclass(frozen=True)
class Section:
    kinds: type | tuple[type, ...]  # of claims or of messages
    most: int | None = None  # The rest are counted in an `Untold`, which a later section takes.
    arrange: Callable[[list[Any]], Iterable[Part | None]] = list


Outline: TypeAlias = Sequence[Section | None]


def plan(found: Iterable[Part | Claim], outline: Outline) -> Plan:
    """Places everything that was `found`. A bare claim is one that is not unusual."""
    parts = (Finding(one) if isinstance(one, Claim) else one for one in found)
    waiting = [(part, content_of(part)) for part in parts]
    left_out: list[Part] = []
    paragraphs: Plan = [[]]
    for section in outline:
        if section is None:
            paragraphs.append([])
            continue
        if left_out and issubclass(Untold, section.kinds):
            untold = Untold(count=len(left_out), left_out=[findings_of(one) for one in left_out])
            waiting, left_out = [*waiting, (Finding(untold), untold)], []
        own = [one for one, content in waiting if isinstance(content, section.kinds)]
        if own:
            waiting = [pair for pair in waiting if not isinstance(pair[1], section.kinds)]
        if section.most is not None and len(own) > section.most:
            kept = set(ranked(own, section.most))
            left_out += [one for one in own if one not in kept]
            own = [one for one in own if one in kept]
        for part in section.arrange(own):
            if part is None:
                paragraphs.append([])
            else:
                paragraphs[-1].append(part)
    if unplaced := [part for part, _ in waiting] + left_out:
        raise TypeError(f"The outline has no place for {content_of(unplaced[0])!r}.")
    return [paragraph for paragraph in paragraphs if paragraph]


def in_time_order(findings: list[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda one: one.claim.start)


def content_of(part: Part) -> Claim | Message:
    """What chooses a part's section, and its words."""
    return part.claim if isinstance(part, Finding) else part


def findings_of(part: Part) -> Sequence[Finding]:
    return [part] if isinstance(part, Finding) else part.findings
