"""The facts of an overview."""

import dataclasses
import datetime
from collections.abc import Mapping
from typing import Any

_EPOCH = datetime.date(1970, 1, 1)


@dataclasses.dataclass(frozen=True, eq=False)
class Observation:
    """One fact, whose figures docs/overviews.md lists by kind. `fact["share"]` gives one."""

    kind: str
    labels: tuple[str, ...]
    figures: Mapping[str, Any]

    def __getitem__(self, key: str) -> Any:
        return getattr(self, key) if key in ("kind", "labels") else self.figures[key]

    def to_dict(self) -> dict[str, Any]:
        figures = {
            key: value.isoformat() if isinstance(value, datetime.date) else value
            for key, value in self.figures.items()
        }
        return {"kind": self.kind, "labels": list(self.labels), **figures}


def date_of(day: int) -> datetime.date:
    """The date of a number of days since 1970."""
    return _EPOCH + datetime.timedelta(days=int(day))
