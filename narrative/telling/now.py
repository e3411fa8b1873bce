"""The moment from which an unfinished period, or a silence, is judged."""

import datetime

from narrative.errors import InputError
from narrative.zones import zone_named

Now = datetime.datetime | datetime.date | str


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
