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
    """A hand-written association (§4.2): the event type `first` may be followed by `then`."""

    first: str
    then: str
    likelihood: float
    within: float | None = None  # the most seconds from the end of one to the start of the other


@dataclasses.dataclass(frozen=True, kw_only=True)
class Selector:
    """The labels that have one of `words`, one of any `along` with it, and none of `unless`."""

    words: frozenset[str] = frozenset()
    along: frozenset[str] = frozenset()
    unless: frozenset[str] = frozenset()

    def matches(self, label: str) -> bool:
        own = label_words(label)
        accompanied = not self.along or own & self.along
        return bool(own & self.words and accompanied and not own & self.unless)

    def codes(self, labels: Iterable[str]) -> list[int]:
        """The places of the labels that match."""
        return [code for code, label in enumerate(labels) if self.words and self.matches(label)]


@dataclasses.dataclass(frozen=True, kw_only=True)
class Concern:
    """Activities that matter, such as food, and the direction in which a change is worrying."""

    name: str  # what `--watch` and `--ignore` call it
    more: bool = True  # more often, or for longer
    less: bool = True
    events: tuple[str, ...] = ()  # the names of its event types
    words: frozenset[str] = frozenset()  # a label that has one of these belongs to it too,
    unless: frozenset[str] = frozenset()  # unless it has one of these
    at_night: bool = False  # only what happens between bedtime and getting up counts
    each: bool = False  # every regular one is needed, as doses are
    urgent: bool = False  # a single one belongs in an overview
    parts_within: float | None = None  # rows that follow each other so closely are one act
    noun: Mapping[str, str] = dataclasses.field(default_factory=dict)  # for one event, by language


@dataclasses.dataclass(frozen=True, kw_only=True)
class Domain:
    """World knowledge and wording. `Domain()` knows nothing, and quotes the log's own labels.

    docs/domain-files.md describes each field. Times are in seconds, and `types` go by the
    `label_key` of their names and of their aliases.
    """

    name: str = ""
    types: Mapping[str, EventType] = dataclasses.field(default_factory=dict)
    rules: tuple[ManualRule, ...] = ()
    arguments: tuple[str, ...] = ()  # columns whose equal values associate two events: an actor
    circumstances: tuple[str, ...] = ()  # likewise: a place
    boundary: str | None = None  # the event type that opens and closes a period
    boundary_duration: float = 0.0  # the shortest such event that counts
    boundary_spacing: float = 0.0  # the shortest time between two that count
    boundary_words: frozenset[str] = frozenset()  # of a label that may stand in for it
    elsewhere: Selector = Selector()  # sleep that is not the boundary's own event
    elsewhere_place: Mapping[str, str] = dataclasses.field(default_factory=dict)  # by language
    away: Selector = Selector()  # what shows that the subject has gone out, or has come back
    others: Selector = Selector()  # what other people do
    outing: tuple[str, str] | None = None  # the event types for leaving and for coming back
    concerns: tuple[Concern, ...] = ()
    preferences: Mapping[Association, float] = dataclasses.field(default_factory=dict)  # §5.2.1
    subject: Mapping[str, str] = dataclasses.field(default_factory=dict)  # its noun, by language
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

    def covers(self, label: str, labels: Iterable[str]) -> bool:
        """Whether the label's type includes that of one of the `labels`."""
        known = self.event_type(label)
        narrower = {self.canonical(name) for name in known.includes} if known else set()
        return bool(narrower) and not narrower.isdisjoint(map(self.canonical, labels))

    def for_labels(self, labels: Iterable[str]) -> "Domain":
        """This domain, less the wording of each type that includes another of a log's labels.

        "They did not take their medication" is false of a day that has "morning medication".
        """
        present = list(labels)
        types = {
            key: dataclasses.replace(one, wording={})
            for key, one in self.types.items()
            if self.covers(one.name, present)
        }
        return dataclasses.replace(self, types={**self.types, **types})

    def wording(self, label: str, language: str) -> Wording | None:
        """How `language` tells the label, if the domain says."""
        known = self.event_type(label)
        return known.wording.get(language) if known else None
