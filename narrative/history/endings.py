"""How cases end: which of them are closed, and whether a log was chosen by their ends."""

import numpy as np

from narrative.history.steps import mixed
from narrative.history.timeline import Timeline

# These are judgements. Ten cases all outlast the median by chance once in a thousand times.
_DUE_FOR_EACH = 10  # cases that should have ended, for each that has
_MOST_STRAYS = 0.02  # the share of an export's cases that may end before its opening


def closed(told: Timeline, known: Timeline) -> np.ndarray:
    """Whether each `told` case has stopped where at least half of the `known` ones do.

    That is at a step that ends cases, or after a set of steps that ends them in several orders.
    """
    labels, last = len(told.labels), known.bounds[1:] - 1
    endings, events = (np.bincount(x, minlength=labels) for x in (known.label[last], known.label))
    done = _steps_so_far(known)
    states, state_of, stopped = np.unique(done[last], return_inverse=True, return_counts=True)
    done = np.sort(done)
    reached = done.searchsorted(states, "right") - done.searchsorted(states)
    # Cases that all stop at one step, which others go on from, may all be stuck there.
    last_steps = np.bincount(np.unique(state_of * labels + known.label[last]) // labels)
    final = states[(2 * stopped >= reached) & (last_steps > 1)]
    own = told.bounds[1:] - 1
    return (2 * endings >= events)[told.label[own]] | np.isin(_steps_so_far(told)[own], final)


def opening(starts: np.ndarray, ends: np.ndarray) -> int | None:
    """The time from which a log's cases end, if it seems to leave out those that ended earlier.

    Such an export has an earlier case only if it was slow, so its durations seem to fall.
    """
    starts, usual, ends = np.sort(starts), np.median(ends - starts), np.sort(ends)
    strays = np.arange(int(_MOST_STRAYS * len(ends)) + 1)
    # In a whole log, at least half of these would have ended by then.
    due = starts.searchsorted(ends[strays] - usual)
    best = int(np.argmax(due - _DUE_FOR_EACH * strays))
    if due[best] < _DUE_FOR_EACH * (best + 1):
        return None
    # Where early cases really were slow, they came as often as later ones.
    early, late = float(ends[best] - usual - starts[0]), float(ends[-1] - ends[best])
    return int(ends[best]) if 2 * due[best] * late < len(ends) * early else None


def _steps_so_far(timeline: Timeline) -> np.ndarray:
    """A hash of the steps that the case has taken up to each event, whatever their order."""
    hashes = mixed(timeline.label)
    running, firsts = hashes.cumsum(), timeline.bounds[:-1]
    return running - np.repeat((running - hashes)[firsts], np.diff(timeline.bounds))
