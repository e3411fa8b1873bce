"""Abbreviations of time zones."""

import datetime
import zoneinfo

import pytest

from narrative.data.zones import ABBREVIATIONS, abbreviation_offset
from narrative.errors import InputError
from tests.narrative_tests.reading.helpers import log_of, only


def test_each_offset_is_one_that_the_zone_database_gives_that_name():
    checked = set()
    for zone in zoneinfo.available_timezones():
        for month in (1, 7):
            moment = datetime.datetime(2024, month, 15, tzinfo=zoneinfo.ZoneInfo(zone))
            if (name := moment.tzname()) not in ABBREVIATIONS:
                continue
            seconds = moment.utcoffset().total_seconds()
            try:
                if abbreviation_offset(name) == seconds:
                    checked.add(name)
            except InputError:
                checked.add(name)
    # The database writes these as numbers, or in English.
    assert set(ABBREVIATIONS) - checked == {"Z", "MEZ", "MESZ", "SGT", "BRT"}


@pytest.mark.parametrize(
    ("name", "timezone", "offset"),
    [
        ("CET", None, "+01:00"),
        ("ACST", None, "+09:30"),
        ("CST", "America/Chicago", "-06:00"),
        ("CST", "Asia/Shanghai", "+08:00"),
        ("CST", "+08:00", "+08:00"),
        ("IST", "Asia/Kolkata", "+05:30"),
        ("BST", "Asia/Dhaka", "+06:00"),
        ("PST", "Asia/Manila", "+08:00"),
        ("CST -0600", None, "-06:00"),
    ],
)
@pytest.mark.parametrize(
    "layout", ["time,x\n2024-01-15 10:00 {}", "date,time,x\n2024-01-15,10:00 {}"]
)
def test_an_abbreviation_in_a_table(name, timezone, offset, layout):
    series = only(layout.format(name) + ",5", timezone=timezone)
    assert series.time_at(0) == "2024-01-15T10:00:00" + offset


@pytest.mark.parametrize("timezone", [None, "UTC", "America/New_York"])
@pytest.mark.parametrize("name", ["CST", "IST", "BST"])
def test_an_abbreviation_with_several_meanings_is_asked_about(name, timezone):
    for read, value in ((only, 5), (log_of, "tea")):
        with pytest.raises(InputError, match=f"{name} is the name of several.*--timezone="):
            read(f"time,x\n2024-01-15 10:00 {name},{value}", timezone=timezone)
