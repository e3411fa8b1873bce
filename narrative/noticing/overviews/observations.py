"""The facts of an overview."""

import dataclasses
import datetime
from collections.abc import Mapping
from typing import Any


@dataclasses.dataclass(frozen=True, eq=False)
class Observation:
    """One fact, whose figures docs/overviews.md lists by kind. `fact["share"]` gives one."""

    kind: str
    labels: tuple[str, ...]
    figures: Mapping[str, Any]

    def __getitem__(self, key: str) -> Any:
        return getattr(self, key) if key in ("kind", "labels") else self.figures[key]

    def to_json(self) -> dict[str, Any]:
        figures = {
            key: value.isoformat() if isinstance(value, datetime.date) else value
            for key, value in self.figures.items()
        }
        return {"kind": self.kind, "labels": list(self.labels), **figures}
