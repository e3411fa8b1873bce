"""From departures to episodes: where each one starts, where it ends, and whether it lasts."""

import dataclasses
from collections.abc import Iterable, Iterator

import numpy as np

from narrative.analysis import robust, spans
from narrative.noticing.metrics import spells
from narrative.noticing.metrics.departures import JUMP, Departure, Departures
from narrative.noticing.metrics.expectation import Model
from narrative.noticing.metrics.grid import Grid

LASTING = 14  # periods; a level that stays away for longer is the new normal
SETTLED = 3  # periods after which a shift is no longer news
_PLAIN = 2.8  # the score from which an episode is kept out of what is usual
_PASSES = 5


@dataclasses.dataclass(frozen=True)
class Excursion:
    """The slots in which the values stayed away from what was expected."""

    slots: range
    strongest: Departure
    shift: bool = False  # the level did not come back
    slides: bool = False  # it left by degrees, with no step

    @property
    def sign(self) -> int:
        return self.strongest.sign

    def opening(self, size: int) -> tuple[int, int]:
        """The first slot and the stop. Of a shift, only the first period is unusual."""
        return self.slots.start, self.slots[:size].stop if self.shift else self.slots.stop


def find(grid: Grid, model: Model, least: float) -> tuple[Departures, list[Excursion]]:
    """The episodes that score above `least`, against an expectation that they have not bent.

    A long episode drags the level of the periods after it. So each pass sets aside those that it
    can trust, and the expectation is fitted again without them.
    """
    settled: list[Excursion] = []
    for _ in range(_PASSES):
        shifts = [one for one in settled if one.shift]
        odd = [one.slots for one in settled if not one.shift]
        breaks = tuple(sorted(one.slots.start for one in shifts))
        departures = Departures(model.grid, dataclasses.replace(model, breaks=breaks).fit(odd), odd)
        found = list(_trusted(_episodes(departures, _PLAIN), odd, departures.expected.model))
        if len(found) == len(odd) and all(map(_alike, found, odd)):
            break
        settled = shifts + found
    if grid is not model.grid:
        departures = Departures(grid, departures.expected, odd)
    found = [it for one in _episodes(departures, least) for it in _spells(one, departures, least)]
    found += [one for one in shifts if one.strongest.score > least]
    found = [one for one in found if one.sign or not _is_spanned(one, found, departures)]
    for jump in _jumps(departures, least, found):
        found = [*(one for one in found if not _holds(one, jump.slots.start, grid.size)), jump]
    return departures, sorted(found, key=lambda one: one.slots.start)


def _episodes(departures: Departures, least: float) -> list[Excursion]:
    """In time order, less any that is only the edge of a known shift."""
    size, breaks = departures.grid.size, departures.expected.model.breaks
    pieces = [_grown(one, departures) for one in departures.beyond(least) if not one.jump]

    def grouped(some: Iterable[Excursion]) -> list[list[Excursion]]:
        return spans.joined(some, lambda one: one.opening(size), size // 24)

    found, near = list[Excursion](), max(size // 24, 1)
    for sign in (1, 0, -1):
        for touching in grouped(piece for piece in pieces if piece.sign == sign):
            found += map(_merged, grouped(_weighty(touching, size)))
    found = [one for one in found if not _is_echo(one, found, departures)]
    spread = ((one, range(one.slots.start - near, one.slots.stop + near + 1)) for one in found)
    found = [one for one, around in spread if not any(at in around for at in breaks)]
    parts = (part for one in found for part in _parted(one, found))
    return sorted(parts, key=lambda one: one.slots.start)


def _weighty(touching: list[Excursion], size: int) -> list[Excursion]:
    """A faint departure beside a strong one lengthens it only if it is brief and stark.

    A brief one that lies apart, where only a long window joined the two, is a spell of its own.
    """
    faint = max(one.strongest.times for one in touching) / 3

    def weighs(one: Excursion) -> bool:
        stark = len(one.slots) < size and one.strongest.score >= 2 * _PLAIN
        return one.shift or stark or one.strongest.times >= faint

    def is_apart(one: Excursion) -> bool:
        lulls = (
            max(one.slots.start - it.slots.stop, it.slots.start - one.slots.stop) for it in kept
        )
        return len(one.slots) < size / 4 and min(lulls) > max(size // 24, spells.LAPSE)

    kept = [*filter(weighs, touching)]
    return [*kept, *filter(is_apart, touching)]


def _is_echo(one: Excursion, found: list[Excursion], departures: Departures) -> bool:
    """Beside an episode, the values that are back to normal look like a spike."""
    start, stop = one.slots.start, one.slots.stop
    typical = departures.typical[0, start // departures.grid.size]
    if len(one.slots) > 3 or one.sign * robust.mean(departures.left[start:stop]) > typical:
        return False
    contrary = (other.slots for other in found if other.sign == -one.sign)
    return any(start < slots.stop + 3 and slots.start < stop + 3 for slots in contrary)


def _parted(one: Excursion, found: list[Excursion]) -> list[Excursion]:
    """An episode less the stretches within it that went the other way."""
    start, stop = one.slots.start, one.slots.stop
    contrary = (
        other.slots for other in found if other.sign * one.sign < 0 and len(other.slots) > 3
    )
    cuts = sorted(
        at for s in contrary if start < s.start < s.stop < stop for at in (s.start, s.stop)
    )
    if one.shift or not cuts:
        return [one]
    parts = map(range, [start, *cuts[1::2]], [*cuts[::2], stop])
    return [Excursion(slots, one.strongest) for slots in parts if len(slots) > 2]


def _spells(one: Excursion, departures: Departures, least: float) -> list[Excursion]:
    """A long window may see several stark spells as one episode. The largest keeps its score."""
    if one.shift or not one.sign:
        return [one]
    found = spells.within(one.slots, one.sign, departures, least, one.strongest.score)
    if not found:
        return [one]
    largest, *others = found
    lesser = (Excursion(slots, departures.strongest(slots, one.sign)) for slots in others)
    return [Excursion(largest, one.strongest), *(it for it in lesser if it.strongest.score > least)]


def _is_spanned(swing: Excursion, found: list[Excursion], departures: Departures) -> bool:
    """Whether what seems to swing is mostly graver spells, all to one side."""
    for sign in (1, -1):
        rest = abs(departures.left)
        whole = np.nansum(rest[swing.slots])
        for one in found:
            if one.sign == sign and one.strongest.score > swing.strongest.score:
                rest[one.slots] = 0
        if np.nansum(rest[swing.slots]) < whole / 2:
            return True
    return False


def _merged(pieces: list[Excursion]) -> Excursion:
    """All their slots or, if there is one among them, those of the plainest shift."""
    pieces = sorted(pieces, key=lambda one: -one.strongest.score)
    slots = range(min(one.slots.start for one in pieces), max(one.slots.stop for one in pieces))
    whole = next((one for one in pieces if one.shift), Excursion(slots, pieces[0].strongest))
    return dataclasses.replace(whole, strongest=pieces[0].strongest)


def _grown(seed: Departure, departures: Departures) -> Excursion:
    """The stretch around a departure in which the values stay at least half as far out."""
    grid, expected, size = departures.grid, departures.expected, departures.grid.size
    if len(seed.slots) == 1:
        return Excursion(seed.slots, seed)
    # What lasts for longer than a period shows at the longest scale too.
    last, far = seed.slots[-1], size * (LASTING if len(seed.slots) >= size else 1)
    first, stop = max(seed.slots.start - min(far, 7 * size), 0), min(last + far, grid.recorded.stop)
    # The level is held where it was, or else it would follow the values and hide their return.
    level = expected.level[np.minimum(np.arange(first, stop), last)]
    curve = expected.model.restored(expected.cycle[first:stop] + level)
    left = (grid.mean[first:stop] - curve) / expected.unit[last]
    left = seed.sign * left if seed.sign else abs(left)
    window = slice(seed.slots.start - first, last + 1 - first)
    everyday = departures.typical[-2, last // size]
    half = max(float(robust.mean(left[window])) / 2, 1.5 * everyday, 1e-300)
    patience = max(len(seed.slots) * 0.7, 2)
    start, end = (first + at for at in spans.above(left, window, half, patience))
    stays = stop - end <= min(patience, (end - start) / 10) and end - start >= size
    # Against a history, a new level stays unusual.
    may_shift = grid is expected.model.grid and start - grid.recorded.start > size
    if not (may_shift and seed.sign and stays and far > size):
        return Excursion(range(start, end), seed)
    # A step shows at once, against the same slots of a like period before. A slide does not.
    back = size * (7 if expected.model.weekdays(0) and start >= 8 * size else 1)
    edge = max(size // 4, 1)
    slots = np.arange(start - edge, start + size)
    moved = seed.sign * (grid.mean[slots] - grid.mean[np.maximum(slots - back, 0)])
    before, after, whole = map(robust.mean, (moved[:edge], moved[edge:][:edge], moved[edge:]))
    if whole / expected.unit[last] < everyday:  # Only the expectation moved, as when growth stops.
        return Excursion(seed.slots, seed)
    return Excursion(range(start, end), seed, shift=True, slides=bool(after - before < whole / 2))


def _jumps(departures: Departures, least: float, others: list[Excursion]) -> list[Excursion]:
    """Sudden steps that no other episode tells. The way back from one is not told."""
    size, found = departures.grid.size, list[Excursion]()
    edges = np.array([one.opening(size) for one in others]).ravel()
    jumps = (one for one in departures.beyond(least) if one.jump)
    for one in sorted(jumps, key=lambda one: one.slots.start):
        at = one.slots.stop - JUMP
        graver = (other for other in others if other.strongest.score > one.score)
        if (abs(edges - at) <= 2 * JUMP).any() or any(_holds(it, at, size) for it in graver):
            continue
        last = found[-1] if found else None
        rest = 2 * JUMP if last and last.sign == one.sign else SETTLED * size
        if not last or at - last.slots.start > rest or one.times > 2 * last.strongest.times:
            found.append(Excursion(range(at, one.slots.stop), one))
    return found


def _holds(one: Excursion, slot: int, size: int) -> bool:
    return slot in range(*one.opening(size))


def _trusted(found: list[Excursion], odd: list[range], model: Model) -> Iterator[Excursion]:
    """The long episodes, less those whose expectation was bent by one not yet set aside."""
    size, bent_until = model.grid.size, 0
    bent = size * (model.memory + (7 if model.weekdays(0) else 1))
    for one in found:
        if len(one.slots) >= max(size / 4, 3) and one.slots.start >= bent_until:
            yield one
            if len(one.slots) >= size / 2 and not any(_alike(one, slots) for slots in odd):
                bent_until = (one.slots.start if one.shift else one.slots.stop) + bent


def _alike(one: Excursion, slots: range) -> bool:
    apart = abs(one.slots.start - slots.start) + abs(one.slots.stop - slots.stop)
    return not one.shift and apart <= len(slots) / 3
