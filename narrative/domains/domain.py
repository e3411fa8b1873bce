"""What a domain knows: categories, similarities, hand-written rules, and wording."""

import dataclasses
import re
import unicodedata
from collections.abc import Mapping

from narrative.plan import Association
from narrative.realization.syntax import Gender

PRONOUNS: dict[str, Gender] = {
    "they": "common",
    "she": "feminine",
    "he": "masculine",
    "it": "neuter",
    "elle": "feminine",
    "il": "masculine",
}


def label_key(label: str) -> str:
    """The form under which labels are compared: `Spare_Time/TV` equals `spare time / tv`."""
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", label).casefold())


@dataclasses.dataclass(frozen=True, kw_only=True)
class Wording:
    """How one language tells one type of event. docs/domain-files.md describes each field."""

    clause: str
    noun: str | None = None
    lasting: str | None = None
    ending: str | None = None
    subject: str | None = None
    passive: bool = False


@dataclasses.dataclass(frozen=True, kw_only=True)
class EventType:
    """A type of event, with its wording by language."""

    name: str
    category: str | None = None
    tell_duration: bool = False
    wording: Mapping[str, Wording] = dataclasses.field(default_factory=dict)


@dataclasses.dataclass(frozen=True, kw_only=True)
class ManualRule:
    """A hand-written association (§4.2): `first` may be followed by `then`.

    Attributes:
        first: The name of an event type; compare it with `Domain.canonical(label)`.
        then: Likewise.
        likelihood: The chance that `first` is followed by `then`.
        within: The longest wait from the end of one to the start of the other, in seconds.
    """

    first: str
    then: str
    likelihood: float
    within: float | None = None


@dataclasses.dataclass(frozen=True, kw_only=True)
class Domain:
    """World knowledge and wording. `Domain()` knows nothing, and quotes the log's own labels.

    Attributes:
        name: The domain's name.
        types: Event types, by the `label_key` of their names and of their aliases.
        rules: Hand-written associations.
        arguments: Columns, such as an actor, whose equal values associate two events.
        circumstances: Likewise, for columns such as a place.
        boundary: The name of the event type that opens and closes a period.
        boundary_duration: The shortest such event that counts, in seconds.
        boundary_spacing: The shortest time between two that count, in seconds.
        preferences: Association preferences (§5.2.1) that replace the defaults.
        subject: What each language calls a subject that has no name.
        pronouns: The subject's pronouns, where the user gives none.
    """

    name: str = ""
    types: Mapping[str, EventType] = dataclasses.field(default_factory=dict)
    rules: tuple[ManualRule, ...] = ()
    arguments: tuple[str, ...] = ()
    circumstances: tuple[str, ...] = ()
    boundary: str | None = None
    boundary_duration: float = 0.0
    boundary_spacing: float = 0.0
    preferences: Mapping[Association, float] = dataclasses.field(default_factory=dict)
    subject: Mapping[str, str] = dataclasses.field(default_factory=dict)
    pronouns: str = "they"

    def event_type(self, label: str) -> EventType | None:
        """The type that a log's label names, whatever its case and spacing."""
        return self.types.get(label_key(label))

    def canonical(self, label: str) -> str:
        """The name of a label's type, or the label itself where the domain lacks it."""
        known = self.event_type(label)
        return known.name if known else label

    def category(self, label: str) -> str | None:
        """The category that gives *Same category* associations, if the label has one."""
        known = self.event_type(label)
        return known.category if known else None

    def is_boundary(self, label: str) -> bool:
        """Whether events with this label open and close periods."""
        return self.boundary is not None and self.canonical(label) == self.boundary

    def wording(self, label: str, language: str) -> Wording | None:
        """How `language` tells the label, if the domain says."""
        known = self.event_type(label)
        return known.wording.get(language) if known else None
