"""Reads series and event logs as people save them. See docs/input-files.md."""

from narrative.reading.inspection import inspect_log, inspect_series
from narrative.reading.series import Series

__all__ = ["Series", "inspect_log", "inspect_series"]
