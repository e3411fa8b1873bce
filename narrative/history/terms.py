"""Putting a log and its routine in the same terms, which are the domain's."""

import numpy as np

from narrative.domains import Domain, label_key
from narrative.domains.domain import label_words
from narrative.history.timeline import NONE, Timeline

_FEWEST_NIGHTS = 5


def in_shared_terms(
    known: Timeline, told: Timeline, domain: Domain, outings: bool
) -> tuple[Timeline, Timeline]:
    """Gives both one list of labels and, with `outings`, the time away as an outing's length."""
    same = known is told
    known, told = _with_shared_labels(known, told, domain)
    names = [domain.canonical(label) for label in told.labels]
    if outings and domain.outing and domain.outing[0] in names:
        leave, back = (names.index(name) if name in names else NONE for name in domain.outing)
        known, told = known.with_outings(leave, back), told.with_outings(leave, back)
    return (told if same else known), told


def boundary_label(timeline: Timeline, domain: Domain, *, by_words: bool) -> int:
    """The label of the night's sleep, or NONE.

    With `by_words`, a home that has its own name for it is cut by the label that has one of the
    boundary's words, and is most often long enough.
    """
    for code, label in enumerate(timeline.labels):
        if domain.is_boundary(label):
            return code
    worded = [bool(label_words(label) & domain.boundary_words) for label in timeline.labels]
    if not (by_words and any(worded)):
        return NONE
    long = timeline.label[timeline.seconds > domain.boundary_duration]
    nights = np.bincount(long, minlength=len(worded)) * worded
    return int(nights.argmax()) if nights.max() >= _FEWEST_NIGHTS else NONE


def _with_shared_labels(known: Timeline, told: Timeline, domain: Domain) -> tuple[Timeline, ...]:
    """Gives both one list of labels, in which the aliases of an event type are one label.

    Otherwise "did not go to the toilet" could be said of a day on which an alias shows it.
    """
    codes: dict[str, int] = {}
    spellings: list[str] = []
    # A label that the two logs spell differently is the same, unless one log has both spellings.
    respelled = {label_key(name): name for name in set(known.labels) - set(told.labels)}
    in_routine = set(known.labels)

    def code(name: str) -> int:
        key = domain.canonical(name)
        if domain.event_type(name) is None and name not in in_routine:
            key = respelled.get(label_key(name), name)
        if codes.setdefault(key, len(codes)) == len(spellings):
            spellings.append(name)
        return codes[key]

    known_codes, told_codes = ([code(name) for name in one.labels] for one in (known, told))
    for name, its_code in zip(told.labels[::-1], told_codes[::-1], strict=True):
        spellings[its_code] = name
    labels = tuple(spellings)
    return known.relabelled(known_codes, labels), told.relabelled(told_codes, labels)
