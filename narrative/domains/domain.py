"""What a domain knows: categories, similarities, hand-written rules, and wording."""

import dataclasses
import functools
import re
import unicodedata
from collections.abc import Iterable, Mapping

from narrative.domains.associations import Association
from narrative.language.syntax import Gender

PRONOUNS: dict[str, Gender] = {
    "they": "common",
    "she": "feminine",
    "he": "masculine",
    "it": "neuter",
    "elle": "feminine",
    "il": "masculine",
}


@functools.lru_cache(maxsize=4096)
def label_key(label: str) -> str:
    """The form under which labels are compared: `Spare_Time/TV` equals `spare time / tv`."""
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", label).casefold())


def label_words(label: str) -> frozenset[str]:
    """The words of a label, without case or accents: `r1.CookLunch` has r, cook and lunch."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", label) if not unicodedata.combining(c))
    return frozenset(re.findall(r"[^\W\d_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", plain).casefold()))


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
    includes: tuple[str, ...] = ()  # narrower types, which its words would cover too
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
class Concern:
    """Activities that matter, such as food, and the direction in which a change is worrying.

    Attributes:
        name: What `--watch` and `--ignore` call it.
        more: Whether it is worrying when they happen more often, or for longer.
        less: Whether it is worrying when they happen less, or not at all.
        events: The names of its event types.
        words: A label that has one of these words belongs to it too.
        unless: A label that has one of these words belongs to it only through `events`.
        at_night: Only what happens between bedtime and getting up counts.
        noun: What each language calls one of its events.
    """

    name: str
    more: bool = True
    less: bool = True
    events: tuple[str, ...] = ()
    words: frozenset[str] = frozenset()
    unless: frozenset[str] = frozenset()
    at_night: bool = False
    noun: Mapping[str, str] = dataclasses.field(default_factory=dict)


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
        boundary_words: Where no label is the boundary, one that has such a word may stand in.
        outing: The names of the event types for leaving and for coming back.
        concerns: What matters.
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
    boundary_words: frozenset[str] = frozenset()
    outing: tuple[str, str] | None = None
    concerns: tuple[Concern, ...] = ()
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

    def concern(self, label: str) -> Concern | None:
        """The concern that lists a label's type, or else the first that has one of its words."""
        name, words = self.canonical(label), label_words(label)
        listed = (one for one in self.concerns if name in one.events)
        worded = (one for one in self.concerns if words & one.words and not words & one.unless)
        return next(listed, None) or next(worded, None)

    def for_labels(self, labels: Iterable[str]) -> "Domain":
        """This domain, less the wording of each type that includes another of a log's labels.

        "They did not take their medication" is false of a day that has "morning medication".
        """
        present = {label_key(self.canonical(label)) for label in labels}
        types = {
            key: dataclasses.replace(one, wording={})
            for key, one in self.types.items()
            if present.intersection(label_key(self.canonical(name)) for name in one.includes)
        }
        return dataclasses.replace(self, types={**self.types, **types})

    def wording(self, label: str, language: str) -> Wording | None:
        """How `language` tells the label, if the domain says."""
        known = self.event_type(label)
        return known.wording.get(language) if known else None
