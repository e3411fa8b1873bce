"""From departures to episodes: where each one starts, where it ends, and whether it lasts."""

import dataclasses
from collections.abc import Iterable, Iterator

import numpy as np

from narrative.analysis import robust
from narrative.analysis.shifts import heart, reach
from narrative.analysis.spans import joined
from narrative.noticing.metrics.departures import JUMP, Departure, Departures
from narrative.noticing.metrics.expectation import Model
from narrative.noticing.metrics.grid import Grid

LASTING = 14  # periods; a level that stays away for longer is the new normal
SETTLED = 3  # periods after which a shift is no longer news
_PLAIN = 2.8  # the score from which an episode is kept out of what is usual
_PASSES = 4


@dataclasses.dataclass(frozen=True)
class Excursion:
    """The slots in which the values stayed away from what was expected."""

    slots: range
    sign: int
    departures: tuple[Departure, ...]
    shift: bool = False  # the level did not come back
    slides: bool = False  # it left by degrees, with no step

    @property
    def strongest(self) -> Departure:
        return max(self.departures, key=lambda one: one.score)

    def opening(self, size: int) -> tuple[int, int]:
        """The first slot and the stop. Of a shift, only the first period is unusual."""
        return self.slots.start, self.slots[:size].stop if self.shift else self.slots.stop


def find(grid: Grid, model: Model, least: float) -> tuple[Departures, list[Excursion]]:
    """The episodes that score above `least`, against an expectation that they have not bent.

    A long episode drags the level of the periods after it. So each pass sets aside those that it
    can trust, and the expectation is fitted again without them.
    """
    glance = Departures(model.grid, model.glance())
    settled = _trusted(_episodes(glance, _PLAIN, shifts=True), [], glance.expected.model)
    for _ in range(_PASSES):
        shifts = [one for one in settled if one.shift]
        odd = [one.slots for one in settled if not one.shift]
        breaks = tuple(sorted(one.slots.start for one in shifts))
        expected = dataclasses.replace(model, breaks=breaks).fit(odd)
        departures = Departures(model.grid, expected, odd)
        found = _trusted(_episodes(departures, _PLAIN, shifts=True), settled, expected.model)
        if len(found) == len(settled) - len(shifts) and all(map(_alike, found, odd)):
            break
        settled = shifts + found
    if grid is not model.grid:
        departures = Departures(grid, expected, odd)
    found = _episodes(departures, least, shifts=grid is model.grid)
    found = [one for one in found if not _is_edge(one, shifts, grid.size)]
    found += [one for one in shifts if one.strongest.score > least]
    jumps, size = _jumps(departures, least, found), grid.size
    found = [one for one in found if not any(_outdoes(jump, one, size) for jump in jumps)]
    found += [jump for jump in jumps if not any(_outdoes(one, jump, size) for one in found)]
    return departures, sorted(found, key=lambda one: one.slots.start)


def _episodes(departures: Departures, least: float, shifts: bool) -> list[Excursion]:
    size, found = departures.grid.size, list[Excursion]()
    pieces = [_grown(one, departures, shifts) for one in departures.beyond(least) if not one.jump]

    def grouped(some: Iterable[Excursion]) -> list[list[Excursion]]:
        return joined(some, lambda one: one.opening(size), size // 24)

    def weighty(group: list[Excursion]) -> Iterator[Excursion]:
        """A faint departure beside a strong one lengthens it only if it is brief and stark."""
        faint = max(one.strongest.times for one in group) / 3
        for one in group:
            stark = len(one.slots) < size and one.strongest.score >= 2 * _PLAIN
            if one.shift or stark or one.strongest.times >= faint:
                yield one

    for sign in (1, 0, -1):
        groups = grouped(piece for piece in pieces if piece.sign == sign)
        for group in grouped(piece for each in groups for piece in weighty(each)):
            whole = Excursion(
                range(group[0].slots.start, max(o.slots.stop for o in group)), sign, ()
            )
            lasting = (one for one in group if one.shift)
            whole = max(lasting, key=lambda one: one.strongest.score, default=whole)
            found.append(dataclasses.replace(whole, departures=tuple(o.strongest for o in group)))

    def is_echo(one: Excursion) -> bool:
        """Beside an episode, the values that are back to normal look like a spike."""
        typical = departures.typical[0, one.slots.start // size]
        if len(one.slots) > 3 or one.sign * robust.mean(departures.left[one.slots]) > typical:
            return False
        return any(_meet(one, other, 3) and other.sign == -one.sign for other in found)

    found = [one for one in found if not is_echo(one)]
    parts = (part for one in found for part in _parted(one, found))
    return sorted(parts, key=lambda one: one.slots.start)


def _parted(one: Excursion, found: list[Excursion]) -> Iterator[Excursion]:
    """An episode less the stretches within it that went the other way."""
    inner = [o.slots for o in found if o.sign * one.sign < 0 and len(o.slots) > 3 and not o.shift]
    cuts = sorted(
        at
        for s in inner
        if s.start > one.slots.start and s.stop < one.slots.stop
        for at in (s.start, s.stop)
    )
    edges = [one.slots.start, *cuts, one.slots.stop]
    if one.shift or not cuts:
        yield one
        return
    for slots in map(range, edges[::2], edges[1::2]):
        if own := tuple(d for d in one.departures if d.slots[len(d.slots) // 2] in slots):
            yield Excursion(slots, one.sign, own)


def _jumps(departures: Departures, least: float, others: list[Excursion]) -> list[Excursion]:
    """Sudden steps that no other episode tells. The way back from one is not told."""
    size, found = departures.grid.size, list[Excursion]()
    jumps = (one for one in departures.beyond(least) if one.jump)
    for jump in sorted(jumps, key=lambda one: one.slots.start):
        one = Excursion(jump.slots[JUMP:], jump.sign, (jump,))
        edges = [range(*other.opening(size)) for other in others]
        if any(abs(one.slots.start - at) <= 2 * JUMP for e in edges for at in (e.start, e.stop)):
            continue
        last = found[-1] if found else None
        if (
            last is None
            or one.slots.start - last.slots.start
            > (2 * JUMP if last.sign == one.sign else SETTLED * size)
            or jump.times > 2 * last.strongest.times
        ):
            found.append(one)
    return found


def _grown(seed: Departure, departures: Departures, shifts: bool) -> Excursion:
    """The stretch around a departure in which the values stay at least half as far out."""
    grid, expected, size = departures.grid, departures.expected, departures.grid.size
    if len(seed.slots) == 1:
        return Excursion(seed.slots, seed.sign, (seed,))
    # What lasts for longer than a period shows at the longest scale too.
    last, far = seed.slots[-1], size * (LASTING if len(seed.slots) >= size else 1)
    first, stop = max(seed.slots.start - min(far, 7 * size), 0), min(last + far, grid.recorded.stop)
    # The level is held where it was, or else it would follow the values and hide their return.
    level = expected.level[first:stop].copy()
    level[last - first :] = level[last - first]
    ahead, turn = np.arange(first, stop), size * (7 if expected.model.weekdays(0) else 1)
    if expected.model.recent and expected.model.yearly is None and last >= turn:
        ahead[last - first :] = last - (last - ahead[last - first :]) % turn  # So is the cycle.
    curve = expected.model.restored(expected.cycle[ahead] + level)
    left = (grid.mean[first:stop] - curve) / expected.unit[last]
    left = seed.sign * left if seed.sign else abs(left)
    window = slice(seed.slots.start - first, last + 1 - first)
    everyday = departures.typical[-2, last // size]
    half = max(float(robust.mean(left[window])) / 2, 1.5 * everyday, 1e-300)
    core = window.start + heart(left[window], half)
    patience = max(len(seed.slots) * 0.7, 2)
    start = first + core - reach(left[:core][::-1], half, patience)
    end = first + core + 1 + reach(left[core + 1 :], half, patience)
    stays = stop - end <= min(patience, (end - start) / 10) and end - start >= size
    if shifts and seed.sign and stays and far > size and start - grid.recorded.start > size:
        # The values themselves must have moved, and not just what was expected of them.
        back, edge = turn if start >= turn + size else size, max(size // 4, 1)
        slots = np.arange(start - edge, start + size)
        moved = seed.sign * (grid.mean[slots] - grid.mean[np.maximum(slots - back, 0)])
        before, after, whole = map(robust.mean, (moved[:edge], moved[edge:][:edge], moved[edge:]))
        if whole / expected.unit[last] < half / 4:
            return Excursion(seed.slots, seed.sign, (seed,))
        slides = bool(after - before < whole / 2)
        return Excursion(range(start, end), seed.sign, (seed,), shift=True, slides=slides)
    # A level that wanders gets this far by itself in time.
    if expected.model.memory == 1 and grid is expected.model.grid:
        wander = everyday * np.sqrt(1 + np.arange(len(left) - core - 1) / size)
        end = first + core + 1 + reach(left[core + 1 :], np.maximum(wander, half), patience)
    return Excursion(range(start, end), seed.sign, (seed,))


def _trusted(found: list[Excursion], settled: list[Excursion], model: Model) -> list[Excursion]:
    """The long episodes, less those whose expectation was bent by one not yet set aside."""
    size, trusted, bent_until = model.grid.size, [], 0
    shifts = [one for one in settled if one.shift]
    for one in found:
        long = len(one.slots) >= max(size / 4, 3)
        if long and one.slots.start >= bent_until and not _is_edge(one, shifts, size):
            trusted.append(one)
            if not any(_alike(one, other.slots) for other in settled):
                periods = model.memory + (7 if model.weekdays(0) else 1)
                bent = periods * size * (len(one.slots) >= size / 2)
                bent_until = (one.slots.start if one.shift else one.slots.stop) + bent
    return trusted


def _alike(one: Excursion, slots: range) -> bool:
    apart = abs(one.slots.start - slots.start) + abs(one.slots.stop - slots.stop)
    return not one.shift and apart <= len(slots) / 3


def _is_edge(one: Excursion, shifts: list[Excursion], size: int) -> bool:
    """Whether an episode is only a part of a shift's first or last moments."""
    near = max(size // 24, 1)
    return any(
        one.slots.start - near <= shift.slots.start <= one.slots.stop + near for shift in shifts
    )


def _outdoes(one: Excursion, other: Excursion, size: int) -> bool:
    (start, stop), (first, end) = one.opening(size), other.opening(size)
    return start < end and first < stop and one.strongest.score > other.strongest.score


def _meet(one: Excursion, other: Excursion, gap: int = 0) -> bool:
    return one.slots.start < other.slots.stop + gap and other.slots.start < one.slots.stop + gap
