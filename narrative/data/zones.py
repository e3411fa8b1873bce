"""Time zones by name, and the abbreviations that follow a time of day."""

import datetime
import functools
import re

from narrative.errors import InputError

# Each abbreviation's meanings in wide use: hours east of UTC, and a zone that has that meaning.
_SEVERAL: dict[str, dict[float, str]] = {
    "CST": {-6: "America/Chicago", 8: "Asia/Shanghai"},
    "IST": {5.5: "Asia/Kolkata", 1: "Europe/Dublin", 2: "Asia/Jerusalem"},
    "BST": {1: "Europe/London", 6: "Asia/Dhaka"},
    "AST": {-4: "America/Halifax", 3: "Asia/Riyadh"},
}
_HOURS: dict[str, float] = {
    **{"Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3},
    **{"MEZ": 1, "MESZ": 2, "MSK": 3, "IDT": 3, "SAST": 2, "PKT": 5, "WIB": 7, "HKT": 8, "SGT": 8},
    **{"JST": 9, "KST": 9, "AWST": 8, "ACST": 9.5, "ACDT": 10.5, "AEST": 10, "AEDT": 11},
    **{"NZST": 12, "NZDT": 13, "BRT": -3, "NST": -3.5, "NDT": -2.5, "ADT": -3, "EST": -5},
    **{"EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "AKST": -9, "AKDT": -8},
    "HST": -10,
}
ABBREVIATIONS = (*_HOURS, *_SEVERAL)


@functools.lru_cache(maxsize=256)
def abbreviation_offset(name: str, timezone: str | None = None) -> int:
    """Seconds east of UTC for one of `ABBREVIATIONS`. `timezone` is what --timezone names.

    A zone that goes by the abbreviation settles it, even for a rare meaning such as Manila's PST.

    >>> abbreviation_offset("CET") // 3600, abbreviation_offset("CST", "Asia/Shanghai") // 3600
    (1, 8)
    """
    name = name.upper()
    meanings = _SEVERAL.get(name, {})
    for own, seconds in _clocks_of(timezone) if timezone else ():
        # Fixed offsets, and zones such as Asia/Dhaka, go by a number.
        if own == name or (not own.isalpha() and seconds / 3600 in meanings):
            return seconds
    if not meanings:
        return round(_HOURS[name] * 3600)
    flags = " or ".join(f"--timezone={zone}" for zone in meanings.values())
    unsettled = f", and {timezone} is none of them" if timezone else ""
    raise InputError(f"{name} is the name of several time zones{unsettled}. Pass {flags}.")


def _clocks_of(timezone: str) -> list[tuple[str, int]]:
    """What a zone's clock is called in January and in July, with its seconds east of UTC."""
    year, zone = datetime.date.today().year, zone_named(timezone)
    moments = (datetime.datetime(year, month, 15, tzinfo=zone) for month in (1, 7))
    return [
        (moment.tzname() or "", int((moment.utcoffset() or datetime.timedelta()).total_seconds()))
        for moment in moments
    ]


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
