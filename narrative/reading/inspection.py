"""How a file was read: what `--inspect` prints."""

from typing import Any

import numpy as np

from narrative.data.log import EventLog
from narrative.data.series import Series
from narrative.reading.text_logs.inspection import inspect_messages


def inspect_series(series: Series) -> dict[str, Any]:
    known = np.flatnonzero(~np.isnan(series.values))
    return {
        "name": series.name,
        "points": len(series),
        "missing": len(series) - len(known),
        "first": series.point(int(known[0])) if len(known) else None,
        "last": series.point(int(known[-1])) if len(known) else None,
        "time_column": series.time_column,
        "resolution": series.resolution,
        "unit": series.unit,
        "warnings": list(series.warnings),
    }


def inspect_log(log: EventLog) -> dict[str, Any]:
    return {
        "events": len(log),
        "labels": int(np.count_nonzero(np.bincount(log.labels))),
        "subjects": int(np.count_nonzero(np.bincount(log.subjects))),
        "first": log.start_iso(0) if len(log) else None,
        "last": log.start_iso(-1) if len(log) else None,
        "columns": dict(log.columns),
        "warnings": list(log.warnings),
    } | inspect_messages(log)
