import numpy as np
import pytest

from narrative.data.log import EventLog
from narrative.errors import InputError
from narrative.reading import read_log


def test_events_are_sorted_with_their_columns():
    log = EventLog.from_events(
        ["2024-05-01T09:00", "2024-05-01T08:00", "2024-05-01T10:00"],
        ["b", "a", "b"],
        ends=["2024-05-01T09:30", None, "2024-05-01T09:00"],
        subjects=["x", "y", "x"],
        attributes={"room": ["hall", None, "den"]},
    )
    assert [(log.label(row), log.subject(row)) for row in (0, 1)] == [("a", "y"), ("b", "x")]
    np.testing.assert_array_equal(log.durations, [np.nan, 1800, np.nan])
    part = log.take(log.labels == log.label_names.index("b"))
    assert [part.attributes["room"].name(row) for row in (0, 1)] == ["hall", "den"]


def test_columns_of_different_lengths_are_refused():
    with pytest.raises(InputError, match="differ in length"):
        EventLog.from_events(["2024-05-01"], ["a", "b"])


@pytest.mark.parametrize("timezone", [None, "Europe/Paris"])
def test_a_midnight_gets_the_offset_then_in_force(timezone):
    times = ["2024-10-26T12:00+02:00", "2024-10-27T12:00+01:00"]
    log = read_log({"time": times, "event": ["a", "b"]}, timezone=timezone)
    assert log.iso(np.datetime64("2024-10-27")) == "2024-10-27T00:00:00+02:00"
    assert log.iso(np.datetime64("2024-10-28")) == "2024-10-28T00:00:00+01:00"
