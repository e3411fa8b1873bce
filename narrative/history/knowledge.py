"""World and domain knowledge (§4.2), applied to one log's labels and columns."""

from collections.abc import Iterator

import numpy as np

from narrative.data.log import EventLog
from narrative.data.times import SECOND
from narrative.domains import Domain, ManualRule, label_key
from narrative.domains.associations import Association
from narrative.history.timeline import Timeline

# §5.2.1: the smaller, the likelier an association is to join the thread. The paper gives no values;
# Figure 7 comes out with Same category from 0.60 to 0.89 and the sequences below it.
PREFERENCES = {
    Association.INSTEAD: 0.0,
    Association.UNEXPECTED_SEQUENCE: 0.1,
    Association.MANUAL: 0.2,
    Association.EXPECTED_SEQUENCE: 0.3,
    Association.REPETITION: 0.4,
    Association.CONJUNCTION: 0.5,
    Association.SAME_CATEGORY: 0.7,
    Association.SIMILARITY: 0.8,
    Association.PROXIMITY: 1.0,
}


class Knowledge:
    """A domain's categories, similarities and hand-written rules, by label code and position."""

    def __init__(self, domain: Domain, log: EventLog, timeline: Timeline) -> None:
        self._timeline = timeline
        self.preferences = PREFERENCES | dict(domain.preferences)
        names = [domain.category(label) for label in timeline.labels]
        codes = {name: code for code, name in enumerate(dict.fromkeys(names)) if name}
        self.categories = np.array([codes.get(name or "", -1) for name in names], np.int64)
        wanted = {label_key(column) for column in (*domain.arguments, *domain.circumstances)}
        self.columns = {
            name: column for name, column in log.attributes.items() if label_key(name) in wanted
        }
        types = {label_key(domain.canonical(name)): c for c, name in enumerate(timeline.labels)}
        self._rules = [
            (types[label_key(rule.first)], types[label_key(rule.then)], rule)
            for rule in domain.rules
            if label_key(rule.first) in types and label_key(rule.then) in types
        ]

    def attributes(self, position: int) -> tuple[tuple[str, str], ...]:
        """The event's arguments and circumstances, by column."""
        row = self._timeline.row[position]
        values = ((name, column.name(row)) for name, column in self.columns.items())
        return tuple((name, value) for name, value in values if value is not None)

    def manual_instances(self, first: int, stop: int) -> Iterator[tuple[int, int, ManualRule]]:
        """For each rule, each consequent from `first` up to `stop` with its latest antecedent."""
        timeline = self._timeline
        labels = timeline.label[first:stop]
        for antecedent, consequent, rule in self._rules:
            sources = first + np.flatnonzero(labels == antecedent)
            targets = first + np.flatnonzero(labels == consequent)
            latest = np.searchsorted(sources, targets) - 1
            for source, target in zip(
                sources[latest[latest >= 0]].tolist(), targets[latest >= 0].tolist(), strict=True
            ):
                over = timeline.instant[source] + timeline.length[source]
                if rule.within is None or timeline.instant[target] - over <= rule.within * SECOND:
                    yield source, target, rule
