"""Reads series and event logs as people save them. See docs/input-files.md.

The data's path: `sources` (bytes), `containers` (the kind of file), then for text `dialect`,
`grid` and `layout`, giving a `table`; then `series_tables` or `log_tables`, which choose columns
by `conventions` and parse them with `numerals`, `times` and `zones`.
"""

from narrative.reading.inspection import inspect_log, inspect_series
from narrative.reading.readers import read_log, read_series
from narrative.reading.series import Series

__all__ = ["Series", "inspect_log", "inspect_series", "read_log", "read_series"]
