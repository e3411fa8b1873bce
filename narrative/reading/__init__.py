"""Reads series and event logs as people save them. See docs/input-files.md.

`containers` opens a source, with the help of `tables` where it is text. `series` or `logs` then
decides which column plays which part, and `values` says what each cell means. `masking` hides
secrets on the way in.
"""

from narrative.data.series import Series
from narrative.reading.inspection import inspect_log, inspect_series
from narrative.reading.readers import read_log, read_series

__all__ = ["Series", "inspect_log", "inspect_series", "read_log", "read_series"]
