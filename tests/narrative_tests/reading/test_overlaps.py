"""Files joined from exports that overlap, and the rows that could not be read."""

import numpy as np
import pytest

from narrative.errors import InputError
from tests.narrative_tests.reading.helpers import by_name, events, log_of, only, points, said

TIMES = np.datetime64("2024-03-04T00:00") + np.arange(60) * np.timedelta64(1, "h")
ORDERS = [f"{time},{n * 7 % 31}" for n, time in enumerate(TIMES)]
EVENTS = [
    f"{time + n % 7},{['tea', 'walk', 'nap'][n % 3]},{['ann', 'bob'][n % 2]}"
    for n, time in enumerate(TIMES)
]
JOINS = {
    "oldest first": lambda rows: rows[:40] + rows[30:],
    "newest first": lambda rows: (rows[:40] + rows[30:])[::-1],
    "later export first": lambda rows: rows[30:] + rows[:40],
    "three exports": lambda rows: rows[:25] + rows[20:45] + rows[38:],
    "one within another": lambda rows: rows + rows[10:20],
    "twice": lambda rows: rows + rows,
}


def orders(rows):
    return "\n".join(["time,orders", *rows])


def diary(rows):
    return "\n".join(["time,activity,person", *rows])


@pytest.mark.parametrize("join", JOINS.values(), ids=list(JOINS))
def test_rows_that_exports_share_count_once(join):
    series = only(orders(join(ORDERS)))
    assert points(series) == points(only(orders(ORDERS)))
    assert "exports overlap" in said(series) and not series.unread
    assert events(log_of(diary(join(EVENTS)))) == events(log_of(diary(EVENTS)))
    assert len(only(orders(join(ORDERS)), overlap="all")) == len(join(ORDERS))


@pytest.mark.parametrize("shared", [1, 10])
def test_an_evenly_sampled_series_has_one_row_for_each_time(shared):
    assert len(only(orders(sorted(ORDERS + ORDERS[30 : 30 + shared])))) == 60


def test_row_numbers_and_names_do_not_hide_an_overlap():
    def export(rows):
        return [f"{n},{row},{name}" for name in "ab" for n, row in enumerate(rows)]

    header = ["index,time,orders,store"]
    joined = "\n".join(header + export(ORDERS[:40]) + export(ORDERS[30:]))
    assert by_name(joined) == by_name("\n".join(header + export(ORDERS)))


def test_exports_that_disagree_are_asked_about():
    text = orders([*ORDERS[:39], f"{TIMES[39]},1", *ORDERS[30:]])
    with pytest.raises(InputError, match=r"line 42: 10 rows.*--overlap=once.*--overlap=all"):
        only(text)
    assert points(only(text, overlap="once")) == points(only(orders(ORDERS)))


@pytest.mark.parametrize("rows", [[30], [5, 50], range(20, 45)])
@pytest.mark.parametrize("place", [lambda rows: sorted(rows, key=lambda row: row[:16]), list])
def test_rows_of_an_even_series_that_disagree_are_asked_about(rows, place):
    corrected = {n: f"{TIMES[n]},{100 + n % 7}" for n in rows}
    text = orders(place([*ORDERS, *corrected.values()]))
    with pytest.raises(InputError, match=rf"{len(rows)} rows? repeat.*--overlap=once.*=all"):
        only(text)
    whole = only(orders(corrected.get(n, row) for n, row in enumerate(ORDERS)))
    assert points(only(text, overlap="once")) == points(whole)
    assert len(only(text, overlap="all")) == 60 + len(rows)


def test_one_time_with_two_readings_of_a_level_is_only_pointed_out():
    series = only("\n".join(["time,speed", *sorted([*ORDERS, f"{TIMES[9]},50"])]))
    assert len(series) == 61 and "Both rows are kept at line 12" in said(series)


@pytest.mark.parametrize("cell", ["", "NA", "#REF!"])
def test_a_row_without_a_number_corrects_no_other(cell):
    series = only(orders([*ORDERS[:10], f"{TIMES[9]},{cell}", *ORDERS[10:]]))
    assert np.nansum(series.values) == np.sum(only(orders(ORDERS)).values)


def test_a_table_of_transactions_may_share_times():
    busy = sorted([*ORDERS, *(f"{time},50" for time in TIMES[:40])])
    assert len(only(orders(busy))) == 100
    numbered = [f"{row},{n}" for n, row in enumerate(sorted([*ORDERS, f"{TIMES[9]},50"]))]
    assert len(only("\n".join(["time,amount,order id", *numbered]))) == 61


def test_events_that_were_sorted_together_are_asked_about():
    text = diary(sorted(EVENTS + EVENTS[20:40]))
    with pytest.raises(InputError, match="--overlap=once"):
        log_of(text)
    assert len(log_of(text, overlap="once")) == 60


@pytest.mark.parametrize("shuffled", [False, True])
def test_rows_that_are_alike_by_chance_all_count(shuffled):
    random = np.random.default_rng(0)
    days = random.choice(TIMES.astype("datetime64[D]")[0] + np.arange(200), 500)
    rows = [f"{day},{random.integers(1, 3)}" for day in (days if shuffled else np.sort(days))]
    assert len(only(orders(rows))) == 500
    assert len(log_of("\n".join(["date,event id", *rows]))) == 500


def test_an_hour_that_the_clocks_repeat_is_no_overlap():
    night = np.datetime64("2023-10-29T00:00") + np.arange(30) * np.timedelta64(10, "m")
    assert len(only(orders(f"{time},0" for time in (*night[:18], *night[12:])))) == 36
    hours = night[0] + np.array([0, 1, 2, *range(2, 20)]) * np.timedelta64(1, "h")
    assert len(only(orders(f"{time},{n}" for n, time in enumerate(hours)))) == 21


@pytest.mark.parametrize("damaged", ["soon,5", ",5", "1970-01-01T00:00,5", f"{TIMES[30]},5,6,7,8"])
def test_a_row_that_is_not_read_is_counted_where_it_stood(damaged):
    before, own, after = TIMES[[28, 30, 32]].astype("datetime64[us]").view(np.int64)
    for read, header, rows in ((only, orders, ORDERS), (log_of, diary, EVENTS)):
        row = damaged + ",ann" * (read is log_of)
        unread = read(header([*rows[:30], row, *rows[31:]])).unread
        assert (len(unread), unread.within(own, own + 1).sum()) == (1, 1)
        assert unread.within(0, before).sum() == unread.within(after, 2 * after).sum() == 0


def test_a_last_row_that_is_cut_short_is_unread_and_a_footnote_is_not():
    assert len(only(orders([*ORDERS, "2024-03-0"])).unread) == 1
    assert not only(orders([*ORDERS, "Total,900", "Source: the till"])).unread
