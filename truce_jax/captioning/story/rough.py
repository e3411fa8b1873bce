"""Where noise or a season hides the course, it is told by typical points or by whole cycles."""

import math
from collections.abc import Sequence

from narrative.analysis.scalars import quantiles
from narrative.claims.cycles import PERIODS
from narrative.claims.years import Growth
from narrative.noticing import years
from truce_jax.captioning.phases import Tile
from truce_jax.captioning.story.trace import Trace
from truce_jax.model.intervals import FALL, STEP
from truce_jax.series.bins import BINS

YEAR, _DAY = PERIODS["yearly"], PERIODS["daily"]
_FEWEST = 5  # points that show a level
_WITHIN = 6  # A corner looks one part in so many along a move, so that a shock keeps its dates.


def block(trace: Trace) -> int:
    """How many points it takes to see the level: a bin's worth, in whole cycles."""
    wanted, season = max(len(trace.values) / BINS, _FEWEST), trace.outline.season
    return round(season.points * math.ceil(wanted / season.points) if season else wanted)


def corner(trace: Trace, before: Tile | None, after: Tile | None) -> int:
    """The point that is typical of the course where two programs meet."""
    place = before.last if before else 0
    beside = [tile for tile in (before, after) if tile and tile.pattern != STEP]
    if not trace.outline.rough or all(tile.pattern > FALL for tile in beside):
        return place
    lengths = ((tile.last - tile.first) // _WITHIN for tile in beside)
    reach = min(block(trace) // len(beside), *lengths)
    levels = [tile for tile in beside if tile.pattern > FALL]
    if levels and reach < block(trace) // 2:
        return _first_settled(trace, levels[0], place)
    back, forth = (reach * (tile in beside) for tile in (before, after))
    around = trace.calm_between(place - back, place + forth)
    return trace.average(around) if len(around) else place


def _first_settled(trace: Trace, level: Tile, place: int) -> int:
    """A shock runs up to the nearest point that is ordinary for the level beside it."""
    reach, ahead = min(block(trace), (level.last - level.first) // 3), place == level.first
    near = trace.calm_between(place - reach * (not ahead), place + reach * ahead)
    near = near if ahead else near[::-1]
    if len(near) < _FEWEST:
        return place
    low, high = quantiles(values := trace.values[near], 0.25, 0.9)
    return int(near[((low <= values) & (values <= high)).argmax()])


def by_years(trace: Trace) -> bool:
    """Whether its course shows only in years' means: it has a yearly season, or noisy months."""
    if not trace.outline.rough or trace.series.times is None:
        return False
    if trace.cycle:
        return math.isclose(trace.cycle * trace.duration, YEAR, rel_tol=0.03)
    simple = len(trace.outline.tiles) <= 2  # Many turns need finer dates than years.
    return simple and trace.series.resolution in ("month", "quarter") and trace.duration > 2 * YEAR


def in_whole_years(trace: Trace, tiles: list[Tile]) -> list[Tile]:
    """Years' means cannot show a change of pace, so moves that go on the same way are joined."""
    joined = tiles[:1]
    for tile in tiles[1:]:
        same = tile.pattern == joined[-1].pattern <= FALL and by_years(trace)
        if same and not (_is_shock(trace, tile) or _is_shock(trace, joined[-1])):
            tile = tile._replace(first=joined.pop().first)
        elif tile is tiles[-1] and joined[-1].pattern <= FALL < tile.pattern and by_years(trace):
            # Under two years show no level apart from the season.
            brief = (1 - trace.time[tile.first]) * trace.duration < 2 * YEAR
            tile = joined.pop()._replace(last=tile.last) if brief and trace.cycle else tile
        joined.append(tile)
    return joined


def growth(trace: Trace, tile: Tile, among: Sequence[Tile] = ()) -> Growth | None:
    """Years against each other. A shorter cycle gets that only if the move is the whole story."""
    first, last = trace.row(tile.first), trace.row(tile.last)
    if not by_years(trace):
        is_all = trace.cycle and (first, last) == (trace.first, trace.final)
        cycle = trace.cycle * trace.duration
        # Where days have a rhythm, weeks have one too, and a Monday is not like a Sunday.
        daily = trace.series.times is not None and math.isclose(cycle, _DAY, rel_tol=0.03)
        cycle = 7 * _DAY if daily and trace.duration >= 13.5 * _DAY else cycle
        return years.growth(trace.series, first, last, cycle) if is_all else None
    if not _is_shock(trace, tile):
        # A corner lies somewhere in a year, and that year ends one move and starts the next.
        assert trace.series.times is not None
        year = trace.series.times.astype("datetime64[Y]")
        shocks = [one for one in among if _is_shock(trace, one)]
        if all(one.last != tile.first for one in shocks):
            first = int(year.searchsorted(year[first]))
        if all(one.first != tile.last for one in shocks):
            last = int(year.searchsorted(year[last], "right")) - 1
    return years.growth(trace.series, first, last, YEAR)


def is_of_means(claim: Growth) -> bool:
    """One month against another would read as a move, which the season between them belies."""
    return claim.start < claim.earlier_end and claim.later_start < claim.end


def _is_shock(trace: Trace, tile: Tile) -> bool:
    return (trace.time[tile.last] - trace.time[tile.first]) * trace.duration < 0.9 * YEAR
