"""Which of a log's labels matter: the domain's concerns, as `--watch` and `--ignore` amend them."""

import collections
from collections.abc import Iterable, Sequence

from narrative.domains import Domain, label_key
from narrative.domains.domain import Concern, label_words
from narrative.domains.tables import suggestion
from narrative.errors import InputError

Names = Iterable[str] | str


class Watchlist:
    """Labels are given by their codes.

    Attributes:
        watched: The concern that each watched label falls under.
        groups: The labels of each concern, which stand in for one another.
        ignored: The labels of which nothing is told.
        unknown: The labels that nobody has said anything about.
        general: The labels whose type includes that of another.
    """

    def __init__(
        self, domain: Domain, labels: Sequence[str], watch: Names = (), ignore: Names = ()
    ) -> None:
        self._domain, self._labels = domain, labels
        concerns = {code: domain.concern(label) for code, label in enumerate(labels)}
        self.watched = {code: concern for code, concern in concerns.items() if concern}
        groups = collections.defaultdict(list)
        for code, concern in self.watched.items():
            groups[concern.name].append(code)
        by_name = {concern.name: concern for concern in domain.concerns}
        wanted, unwanted = self._resolved("--watch", watch), self._resolved("--ignore", ignore)
        if both := {*map(label_key, wanted)} & {*map(label_key, unwanted)}:
            raise InputError(f"{min(both)!r} is in both --watch and --ignore. Keep it in one.")
        self.ignored: set[int] = set()
        # The narrower name wins, as in --ignore=food --watch=Lunch.
        named = [(name, codes, name in wanted) for name, codes in (wanted | unwanted).items()]
        for name, codes, watches in sorted(named, key=lambda one: (-len(one[1]), one[2])):
            self.ignored = self.ignored - set(codes) if watches else self.ignored | set(codes)
            if watches and not any(label_key(name) == label_key(known) for known in by_name):
                by_name[name], groups[name] = Concern(name=name), codes
                self.watched |= dict.fromkeys(codes, by_name[name])
        self.watched = {c: concern for c, concern in self.watched.items() if c not in self.ignored}
        self.groups = [
            (by_name[name], codes) for name, codes in groups.items() if set(codes) - self.ignored
        ]
        self.unknown = [
            code
            for code, label in enumerate(labels)
            if not (code in self.watched or code in self.ignored or domain.event_type(label))
        ]
        self.general = {code for code, label in enumerate(labels) if domain.covers(label, labels)}
        self.has_concerns = any(concerns.values())

    def families(self) -> list[list[int]]:
        """Unknown labels that share a word, as `cook_lunch` and `cook_dinner` do."""
        by_word = collections.defaultdict(list)
        for code in self.unknown:
            for word in sorted(label_words(self._labels[code])):
                by_word[word].append(code)
        distinct = {tuple(codes) for word, codes in by_word.items() if len(word) > 2}
        return [list(codes) for codes in sorted(distinct) if 1 < len(codes) < len(self._labels)]

    def _resolved(self, flag: str, names: Names) -> dict[str, list[int]]:
        listed = names.split(",") if isinstance(names, str) else names
        return {name.strip(): self._codes(flag, name.strip()) for name in listed if name.strip()}

    def _codes(self, flag: str, name: str) -> list[int]:
        """The labels that a name stands for: a concern, a label, a category, or a word."""
        domain, key = self._domain, label_key(name)
        canonical = label_key(domain.canonical(name))
        readings = (
            lambda label: label_key(getattr(domain.concern(label), "name", "")) == key,
            lambda label: label_key(domain.canonical(label)) == canonical,
            lambda label: label_key(domain.category(label) or "") == key,
            lambda label: {*label_words(name)} <= label_words(label) and name.isalpha(),
        )
        for matches in readings:
            if codes := [code for code, label in enumerate(self._labels) if matches(label)]:
                return codes
        concerns = [concern.name for concern in domain.concerns]
        if domain.event_type(name) or key in map(label_key, concerns):
            return []  # It has not happened so far.
        raise InputError(
            f"{flag} names {name!r}, which is neither in the log nor in the domain. "
            + suggestion(name, [*concerns, *self._labels])
        )
