"""Times as whole numbers, and the days and moments that users name."""

import datetime

import numpy as np

from narrative.data.zones import zone_named
from narrative.errors import InputError

# Times are microseconds since 1970 on the wall clock.
SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
SLOTS = 96  # quarters of an hour
SLOT = DAY // SLOTS
_EPOCH = datetime.date(1970, 1, 1)

Now = datetime.datetime | datetime.date | str


def weekday_of(day: np.ndarray | int) -> np.ndarray:
    """Monday is 0. Day 0, 1 January 1970, was a Thursday."""
    return (np.asarray(day) + 3) % 7


def date_of(day: int) -> datetime.date:
    """The date of a number of days since 1970."""
    return _EPOCH + datetime.timedelta(days=int(day))


def day_number(day: datetime.date | str) -> int:
    """The days since 1970 of a date as `--day` gives it."""
    try:
        date = datetime.date.fromisoformat(day) if isinstance(day, str) else day
    except ValueError:
        raise InputError(f"{day!r} is not a day. Write it as YYYY-MM-DD, or as 'last'.") from None
    return date.toordinal() - _EPOCH.toordinal()


def instant_of(moment: datetime.datetime) -> int:
    """Microseconds since 1970: in UTC if the moment has an offset, and else on its own clock."""
    epoch = datetime.datetime(1970, 1, 1, tzinfo=moment.tzinfo and datetime.UTC)
    return (moment - epoch) // datetime.timedelta(microseconds=1)


def moment_of(time: int) -> datetime.datetime:
    """The inverse of `instant_of`, on no zone's clock."""
    return datetime.datetime(1970, 1, 1) + datetime.timedelta(microseconds=int(time))


def elapsed(start: datetime.datetime, end: datetime.datetime) -> float:
    """The seconds that really passed, across a change of the clocks too."""
    return (instant_of(end) - instant_of(start)) / SECOND


def on_the_clock(now: Now, timezone: str | None, offset: int | None) -> datetime.datetime:
    """`now` on the data's wall clock, with no zone attached.

    That clock is the named `timezone`, or else the UTC `offset` in seconds of the data's last row,
    or else this computer's. A time without an offset is taken to be on it already.

    >>> on_the_clock("2024-05-22T10:20Z", "Europe/Paris", None)
    datetime.datetime(2024, 5, 22, 12, 20)
    """
    try:
        is_now = str(now).strip().lower() == "now"
        moment = (
            datetime.datetime.now(datetime.UTC)
            if is_now
            else datetime.datetime.fromisoformat(str(now).strip())
        )
    except ValueError:
        raise InputError(f"--now is {now!r}. Give 'now' or a time like 2024-05-22T10:20.") from None
    if moment.tzinfo is None:
        return moment
    fixed = None if offset is None else datetime.timezone(datetime.timedelta(seconds=int(offset)))
    return moment.astimezone(zone_named(timezone) if timezone else fixed).replace(tzinfo=None)
