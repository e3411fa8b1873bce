"""A metric as a log of moves, one in each window, and the rules that `narrative` mines from it."""

from collections.abc import Iterator, Sequence

import numpy as np

from narrative.analysis import robust
from narrative.claims.findings import Finding
from narrative.claims.metrics import BrokenLink, OutOfRange
from narrative.data.log import EventLog
from narrative.data.times import DAY, HOUR
from narrative.mining import Rule
from narrative.mining.routine import mine
from narrative.noticing.metrics.grid import Grid
from narrative.noticing.metrics.weights import as_note, weighed

LABELS = ("rise", "fall", "peak", "dip", "swing", "flat", "other")
RISE, FALL, OTHER, UNSEEN = 0, 1, 6, -1
_MOVE, _STILL = 0.2, 0.1  # shares of the series' range
_HABIT, _LINK = 0.7, 0.85  # the least confidence of each kind of rule
_FEWEST_LINKED = 10


class Moves:
    """`labels` and `changes` are [periods, windows]. A day has eight windows, if slots allow."""

    def __init__(self, grid: Grid) -> None:
        self.grid, size = grid, grid.size
        self.size = next((n for n in range(max(3, -(-size // 8)), size) if size % n == 0), size)
        windows = grid.mean.reshape(len(grid.periods), -1, self.size)
        known = ~np.isnan(windows)
        first, last = (
            np.take_along_axis(values, flags.argmax(-1)[..., None], -1)[..., 0]
            for values, flags in ((windows, known), (windows[..., ::-1], known[..., ::-1]))
        )
        high, low = np.fmax.reduce(windows, axis=-1), np.fmin.reduce(windows, axis=-1)
        axis = float(np.ptp(robust.quantiles(grid.mean, 0.005, 0.995)))
        self.changes = last - first
        whole = np.maximum(_MOVE * axis, 0.6 * (high - low))
        peak = high - np.maximum(first, last) > _MOVE * axis
        dip = np.minimum(first, last) - low > _MOVE * axis
        tests = [self.changes > whole, -self.changes > whole, peak & ~dip, dip & ~peak, peak & dip]
        labels = np.select([*tests, high - low <= _STILL * axis], range(OTHER), OTHER)
        self.labels = np.where(known.sum(-1) >= max(3, self.size / 2), labels, UNSEEN)

    def missed(self, claim: OutOfRange, peers: np.ndarray) -> str | None:
        """The rise or fall that like periods have where a short low or high stretch has none."""
        slot = int(self.grid.slot_of(claim.start))
        period, window = divmod(slot // self.size, self.labels.shape[1])
        wanted = FALL if claim.sign > 0 else RISE
        theirs = peers[period][peers[period] >= 0]
        same = theirs[self.labels[theirs, window] == wanted]
        if len(same) < max(_HABIT * len(theirs), 3) or self.labels[period, window] == UNSEEN:
            return None
        values = self.grid.readings.weighed(claim.start, claim.end)[0]
        moved = np.array([self.changes[period, window], values[-1] - values[0]])
        short = claim.end - claim.start <= 2 * self.size * self.grid.calendar.slot_length
        missed = (moved / np.median(self.changes[same, window])).max() < 0.25
        return LABELS[wanted] if short and missed else None

    def broken_links(self, leader: "Moves") -> Iterator[Finding]:
        """Windows in which another metric rose or fell, and this one did not follow as it does."""
        own, led, readings = self.labels.ravel(), leader.labels.ravel(), self.grid.readings
        for move in (RISE, FALL):
            seen = np.flatnonzero((led == move) & (own != UNSEEN))
            usual = int(np.bincount(own[seen], minlength=1).argmax())
            kept = seen[own[seen] == usual]
            if usual > FALL or len(kept) < max(_LINK * (len(seen) - 1), _FEWEST_LINKED):
                continue
            # A move that only just counts as one is easily lost in the other metric.
            ours, theirs = (
                m.changes.flat[seen] / np.median(m.changes.flat[kept]) for m in (self, leader)
            )
            name = leader.grid.readings.series.name
            for at in seen[(ours < 0.25) & (theirs > 0.8) & (own[seen] != usual)].tolist():
                start, end = self.grid.times(range(at * self.size, (at + 1) * self.size))
                points = readings.points(start, end)
                if points.stop - points.start < 2:
                    continue
                low, high = (readings.extreme(start, end, sign) for sign in (-1, 1))
                claim = BrokenLink(
                    readings=readings,
                    start=start,
                    end=end,
                    quoted=low + high,
                    move=LABELS[own[at]],
                    instead=LABELS[usual],
                    other=name,
                    other_move=LABELS[move],
                    together=len(kept),
                    windows=len(seen) - 1,
                    leader=leader.grid.readings,
                )
                reason = (
                    f"of {len(seen) - 1} other windows with the event '{name}: {LABELS[move]}', "
                    f"{len(kept)} have '{readings.series.name}: {LABELS[usual]}'"
                )
                yield weighed(claim, as_note(len(kept) / _FEWEST_LINKED), reason)

    def rules(self, leaders: Sequence["Moves"]) -> list[Rule]:
        """Those of its own moves, and those from another metric's move in the same window."""
        by_hour = self.grid.calendar.period == "day"
        rules = [
            rule
            for rule in self._mined(self.labels[..., None], LABELS)
            if LABELS[OTHER] not in (rule.label, rule.previous, rule.penultimate)
            and (by_hour or rule.hour is None)
        ]
        for leader in leaders:
            first, second = (
                [f"{one.grid.readings.series.name}: {label}" for label in LABELS]
                for one in (leader, self)
            )
            own = np.where(self.labels == UNSEEN, UNSEEN, self.labels + len(LABELS))
            rules += [
                rule
                for rule in self._mined(np.stack([leader.labels, own], -1), (*first, *second))
                if rule.type == 1 and rule.previous in first[:-1] and rule.label in second[:-1]
            ]
        return rules

    def _mined(self, labels: np.ndarray, names: tuple[str, ...]) -> list[Rule]:
        """The miner knows days and hours alone, so a period of another kind stands as a day."""
        grid, count = self.grid, labels.shape[1]
        starts = np.add.outer(np.array(grid.periods) * DAY, np.arange(count) * HOUR)
        if grid.calendar.period == "day":
            starts = grid.edges[: -1 : self.size].reshape(starts.shape)
        if not (seen := (labels != UNSEEN).all(-1)).any():
            return []
        times = np.repeat(starts[seen], labels.shape[-1]).astype("datetime64[us]")
        log = EventLog(
            starts=times,
            ends=np.full(len(times), "NaT", "datetime64[us]"),
            labels=labels[seen].ravel().astype(np.int32),
            label_names=names,
            subjects=np.zeros(len(times), np.int32),
        )
        return mine(log).rules()
