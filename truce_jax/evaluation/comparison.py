"""Which scores may stand in one table, and which may be averaged."""

import collections
import dataclasses
import os
import statistics
from collections.abc import Iterable
from typing import Any


@dataclasses.dataclass(frozen=True, kw_only=True)
class Scored:
    """The metrics of one checkpoint of a run, or of one file of predictions."""

    name: str
    metrics: dict[str, Any]
    data: str  # what to call its data set
    data_sha256: str  # of the series and references that it was scored on
    seed: int | None = None
    setup: str | None = None  # all else that went into a run: its config and its training data
    finished: bool = True


class Seeds(list[Scored]):
    """Scores of runs that differ in the seed alone. There may be just one."""

    @property
    def name(self) -> str:
        """As a shell would list them: runs/seed_{0,1,2}."""
        names = list(dict.fromkeys(one.name for one in self))
        if len(names) == 1:
            return names[0] if self[0].finished else f"{names[0]} (unfinished)"
        stem = os.path.commonprefix(names).rstrip("0123456789")  # noqa: RUF071
        return f"{stem}{{{','.join(name.removeprefix(stem) for name in names)}}}"

    def values(self, key: str) -> list[float]:
        """A metric of each, or nothing unless all have it."""
        found = [value for one in self if (value := one.metrics.get(key)) is not None]
        return found if len(found) == len(self) else []

    def spread(self, keys: Iterable[str]) -> dict[str, dict[str, float]]:
        """The mean and the sample standard deviation of each metric, for two seeds or more."""
        return {
            key: {"mean": statistics.fmean(values), "sd": statistics.stdev(values)}
            for key in keys
            if len(values := self.values(key)) > 1
        }

    def by_step(self) -> list["Seeds"]:
        steps: dict[int, Seeds] = collections.defaultdict(Seeds)
        for one in self:
            steps[one.metrics.get("step", 0)].append(one)
        return [steps[step] for step in sorted(steps)]


def grouped(scores: Iterable[Scored]) -> dict[str, list[Seeds]]:
    """The scores by the title of their data set, and then by what may be averaged.

    An unfinished run stands alone, and so does a second run of one seed, which adds no evidence.
    """
    titles: dict[str, str] = {}
    tables: dict[str, dict[object, Seeds]] = collections.defaultdict(dict)
    twins: dict[object, dict[str, int]] = collections.defaultdict(dict)
    for one in scores:
        about = f"{one.data}: {one.metrics['series']} series, checksum {one.data_sha256[:8]}"
        table, key = tables[titles.setdefault(one.data_sha256, about)], (one.name, -1)
        if one.setup and one.finished:
            same = twins[one.setup, one.seed]
            key = one.setup, same.setdefault(one.name, len(same))
        table.setdefault(key, Seeds()).append(one)
    return {title: list(table.values()) for title, table in tables.items()}
