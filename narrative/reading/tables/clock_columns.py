"""Times of day that only their column's name gives away: 18.00.00, 0930, 203615."""

import re

from narrative.reading.values import conventions
from narrative.reading.values.cells import Cells
from narrative.reading.values.table import Table, as_cells

_DOTTED = re.compile(r"([01]?\d|2[0-4])\.([0-5]\d)\.([0-5]\d)")


def spell_out_clocks(table: Table) -> None:
    """Rewrites such a column with colons, if it stands beside a column of dates."""
    words = [conventions.words_of(name) for name in table.names[:100]]
    dates = [column for column, word in enumerate(words) if word in ("date", "day", "jour")]
    clocks = [column for column, word in enumerate(words) if word in ("time", "heure", "hhmm")]
    if not dates or not clocks:
        return
    sample = table.sample_texts(clocks[0])
    dotted = all(map(_DOTTED.fullmatch, sample))
    days = as_cells(table.columns[dates[0]][:500]).texts()
    # With one row a day, a number under "time" is more likely a measurement.
    digits = all(re.fullmatch(r"\d{1,6}", text, re.ASCII) for text in sample) and len(
        set(days)
    ) < len(days)
    if not sample or not (dotted or digits):
        return
    found = table.categories(clocks[0])
    if dotted:
        spelled = [name.replace(".", ":") for name in found.names]
    else:
        width = -(-max(map(len, sample)) // 2) * 2
        padded = [name.zfill(width).ljust(6, "0") for name in found.names]
        spelled = [f"{text[:-4]}:{text[-4:-2]}:{text[-2:]}" for text in padded]
        if any(
            text[:-4] > "24" or text[-4] > "5" or text[-2] > "5"
            for text in padded
            if text.isdecimal()
        ):
            return
    table.columns[clocks[0]] = Cells.of([*spelled, ""])[found.codes]
