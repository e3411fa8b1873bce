"""How much of a date the data shows. No text, title or chart writes more than that.

A reader that meets "Jan 31" or a lone "03/04/2024" assumes the rest, so that times can be counted
with. Whatever writes words does so inside `applied`, and every date that it asks for then obeys.
"""

import contextlib
import contextvars
import dataclasses
import datetime
from collections.abc import Iterable, Iterator

from narrative.data.log import EventLog
from narrative.data.series import Series
from narrative.errors import InputError


@dataclasses.dataclass(frozen=True)
class DatesShown:
    """Without a year there is no weekday either. Without dates, days count from `first_day`.

    >>> from narrative.language import get_language
    >>> with DatesShown(year=False).applied():
    ...     get_language("en").date(datetime.date(2024, 5, 3), weekday=True)
    '3 May'
    """

    year: bool = True
    first_day: datetime.date | None = None

    @classmethod
    def of(cls, parts: Iterable[object]) -> "DatesShown":
        """The least that any of some logs or series shows."""
        data = [part for part in parts if isinstance(part, (EventLog, Series)) and len(part)]
        if all(part.dates_shown == "whole" for part in data):
            return WHOLE
        undated = [part for part in data if part.dates_shown == "none"]
        series = [part for part in data if isinstance(part, Series)]
        if undated and len({one.source for one in series}) > 1:
            raise InputError(
                f"{undated[0].source}: its date does not show the order of day and month, so it "
                "cannot be set beside other files. Pass --date_order."
            )
        times = (part.starts if isinstance(part, EventLog) else part.times for part in undated)
        days = [own[0].item().date() for own in times if own is not None]
        return cls(False, min(days, default=None))

    @contextlib.contextmanager
    def applied(self) -> Iterator[None]:
        token = _CURRENT.set(self)
        try:
            yield
        finally:
            _CURRENT.reset(token)


WHOLE = DatesShown()
_CURRENT = contextvars.ContextVar("dates_shown", default=WHOLE)
dates_shown = _CURRENT.get
