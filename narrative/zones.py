"""Time zones by name."""

import datetime
import re

from narrative.errors import InputError


def zone_named(name: str) -> datetime.tzinfo:
    """An IANA zone such as Europe/Paris, or a fixed offset such as +02:00."""
    if name.upper() in ("UTC", "Z", "GMT"):
        return datetime.UTC
    if fixed := re.fullmatch(r"(?:UTC|GMT)?([-+])([01]?\d)(?::?([0-5]\d))?", name):
        offset = datetime.timedelta(hours=int(fixed[2]), minutes=int(fixed[3] or 0))
        return datetime.timezone(-offset if fixed[1] == "-" else offset)
    import zoneinfo

    try:
        return zoneinfo.ZoneInfo(name)
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        wanted = name.lower().replace(" ", "_")
        close = sorted(z for z in zoneinfo.available_timezones() if z.lower().endswith(wanted))
        raise InputError(
            f"--timezone: there is no zone {name!r}. Give a name such as "
            f"{close[0] if close and wanted else 'Europe/Paris'}, or an offset such as +02:00."
        ) from None
