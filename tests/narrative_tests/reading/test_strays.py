"""Times far from the others, and codes for missing values."""

import datetime
import random

import numpy as np
import pytest

import narrative
from narrative.errors import InputError
from tests.narrative_tests.reading.helpers import log_of, only, said, series_of

START = datetime.datetime(2022, 3, 1)


def stamps(count, hours=1):
    return [f"{START + datetime.timedelta(hours=hours * n):%Y-%m-%d %H:%M}" for n in range(count)]


def days(first, count):
    return np.datetime64(first) + np.arange(count)


def table(times, values=None):
    pairs = zip(times, values or range(len(times)), strict=True)
    return "time,x\n" + "".join(f"{time},{value}\n" for time, value in pairs)


@pytest.mark.parametrize("stray", ["1970-01-01 00:00", "2202-03-02 10:00", "2092-03-02 10:00"])
@pytest.mark.parametrize("row", [0, 17, 47])
@pytest.mark.parametrize("step", [1, -1])
def test_a_stray_time_is_set_aside(stray, row, step):
    times = stamps(48)[::step]
    times[row] = stray
    series = only(table(times))
    assert sorted(series.values) == [n for n in range(48) if n != row]
    assert f"1 row (line {row + 2}) left out" in said(series)
    assert len(only(table(times), keep_strays=True)) == 48


def test_a_reset_clock_and_strays_on_both_sides_are_set_aside():
    times = stamps(200)
    times[50:60] = [f"1970-01-01 0{n}:00" for n in range(10)]
    times[100] = "2202-01-01 00:00"
    assert len(only(table(times))) == 189


def test_a_row_at_the_epoch_needs_no_gap_as_long_as_the_data():
    times = [f"{1980 + n // 12}-{n % 12 + 1:02}-01" for n in range(480)]
    times[200] = "1970-01-01"
    assert only(table(times)).time_at(0) == "1980-01-01"


@pytest.mark.parametrize(
    "times",
    [
        [1500, 1700, 1800, *range(1801, 1830)],
        [1500, 1700, 1800, *range(1900, 2021)],
        [1500, 1700, 1800, *range(2000, 2021)],
        [*range(2000, 2021), 2050, 2100],
        ["1950-01", "1960-01", *(f"{2020 + n // 12}-{n % 12 + 1:02}" for n in range(36))],
        stamps(100)[:50] + stamps(5000)[-50:],
        [*stamps(200), "2024-06-01 10:00", "2024-06-01 11:00"],
        ["2012-06-01 10:00", "2012-06-01 11:00", *stamps(200)],
        [1970, *range(2010, 2021)],
        [f"{year}-01-01" for year in (1970, *range(2010, 2021))],
        [*(f"{year}-01-01" for year in range(1970, 2021, 10)), *days("2021-01-01", 90)],
        [*days("1970-01-01", 30), *days("1990-01-01", 400)],
        days("1970-01-01", 400),
        days(np.datetime64("today") - 300, 700),
        [*days("2020-01-01", 400), *days("2090-01-01", 30)],
        [*(f"2020-{month:02}" for month in range(1, 13)), "2090-12"],
    ],
)
def test_times_that_could_be_true_are_kept(times):
    series = only(table(times))
    assert (len(series), series.warnings) == (len(times), ())


def test_a_stray_among_years():
    assert len(only(table([*range(2000, 2021), 2202]))) == 21


@pytest.mark.parametrize("lone", ["2012-03-02 10:00", "2023-06-02 10:00"])
def test_a_lone_time_that_could_be_true_is_kept_and_pointed_out(lone):
    series = only(table([*stamps(48), lone]))
    assert len(series) == 49 and "(line 50) kept" in said(series)


def test_a_stray_beyond_a_forecast():
    assert len(only(table([*days(np.datetime64("today") - 30, 90), "2202-01-01"]))) == 90


@pytest.mark.parametrize(
    ("end", "seconds"), [("2202-03-02 06:30", np.nan), ("2022-03-09 06:00", 7 * 86_400)]
)
def test_a_stray_end_is_forgotten_and_a_long_event_is_kept(end, seconds):
    rows = [[start, start[:-2] + "30", "tea"] for start in stamps(40, 6)]
    rows[5][1] = end
    log = log_of("start,end,activity\n" + "\n".join(map(",".join, rows)))
    np.testing.assert_array_equal(log.durations, [1800] * 5 + [seconds] + [1800] * 34)
    assert "(line 7)" in said(log)


def test_one_stray_row_never_passes_in_silence():
    for seed in range(45):
        rng = random.Random(seed)
        count, hours = rng.randint(8, 300), rng.choice([1, 6, 24, 168])
        times = stamps(count, hours)[:: rng.choice([1, -1])]
        row = rng.randrange(count)
        year = rng.choice([1900, 1970, 2000, 2012, 2032, 2099, 2202, 3022])
        times[row] = f"{year}{times[row][4:]}".replace("02-29", "02-28")
        if seed % 3 == 0:  # In any order, the row must still stand out by its time.
            stray = times[row]
            rng.shuffle(times)
            row = times.index(stray)
        text = table(times)
        for read in (only(text), log_of(table(times, ["tea"] * count))):
            assert f"(line {row + 2})" in said(read), seed
            assert len(read) == count - 1 or "kept" in said(read), seed


RISE = [4 + n / 2 for n in range(20)]


@pytest.mark.parametrize("code", [-9.99, -99, -99.9, -999, -9999.0, -32768, 1e20])
def test_a_value_that_the_measure_cannot_take_is_missing(code):
    text = table(stamps(21), [*RISE[:5], code, *RISE[5:]])
    series = only(text)
    np.testing.assert_array_equal(series.values, [*RISE[:5], np.nan, *RISE[5:]])
    assert "(line 7)" in said(series)
    kept = only(text, missing="none")
    assert (kept.values[5], kept.warnings) == (code, ())


@pytest.mark.parametrize(
    "values",
    [[*RISE, 500], [*RISE, 1000], [*RISE, 99], [*RISE, -98], [799, 899, 999], [-80, 10, -99, 60]],
)
def test_a_spike_stays_a_spike(values):
    assert only(table(stamps(len(values)), values)).values.tolist() == values


def with_codes(name, code, values=RISE, above=""):
    values = [*values[:5], code, *values[5:10], code, *values[10:]]
    return above + table(stamps(len(values)), values).replace("x", name, 1)


@pytest.mark.parametrize(
    ("name", "code", "values"),
    [
        *(("latency_ms", code, RISE) for code in (99, 99.99, 999, 999.9, 9999, 65535)),
        *((name, 999, RISE) for name in ("kiln_temp", "temp", "wind_power", "battery_mv")),
        ("profit", -999, RISE),
        ("refund ($)", -99.99, RISE),
        ("offset", -999, [-1, *RISE]),
    ],
)
def test_a_code_that_could_be_a_value_is_asked_about(name, code, values):
    text = with_codes(name, code, values)
    with pytest.raises(InputError, match=f"line 7: {code} .*--missing=none.*--missing={code}"):
        only(text)
    assert only(text, missing="none").values[5] == code
    assert np.isnan(only(text, missing="codes").values).sum() == 2


@pytest.mark.parametrize(
    ("name", "code", "above"),
    [
        ("wind_dir", 999, ""),
        ("humidity", 999.9, ""),
        ("flow", 9999, "# Missing values are written as 9999.\n"),
        ("profit", -1, "# -1 = no data\n"),
    ],
)
def test_a_name_or_a_note_settles_a_code(name, code, above):
    assert np.isnan(only(with_codes(name, code, above=above)).values).sum() == 2


@pytest.mark.parametrize("name", ["cpu", "disk (%)", "hit_pct"])
@pytest.mark.parametrize("peak", [99, 99.9, 99.99])
def test_the_peaks_of_a_percentage_are_values(name, peak):
    series = only(with_codes(name, peak))
    assert ((series.values == peak).sum(), series.warnings) == (2, ())


def test_several_codes_and_the_only_negative_value():
    series = only(table(stamps(7), [0, -99, 800, -999, 9999, 30, 2]), missing="codes")
    np.testing.assert_array_equal(series.values, [0, np.nan, 800, np.nan, np.nan, 30, 2])


@pytest.mark.parametrize("missing", ["-1, ND", [-1, "ND"]])
def test_named_codes_replace_the_guess(missing):
    series = only(table(stamps(7), [5, "-1.0", "ND", "ND", "ND", "ND", -99]), missing=missing)
    np.testing.assert_array_equal(series.values, [5, *[np.nan] * 5, -99])
    assert series.warnings == ()


def test_a_code_is_judged_within_its_own_series():
    rows = {"wind": [3, 999, 4, 5], "pressure": [990, 999, 985, 970]}
    wide = "name,2020,2021,2022,2023\n" + "\n".join(f"{k},{str(v)[1:-1]}" for k, v in rows.items())
    long = "year,series,x\n" + "\n".join(
        f"{2020 + n},{name},{value}" for name in rows for n, value in enumerate(rows[name])
    )
    for text in (wide, long):
        wind, pressure = series_of(text)
        assert np.isnan(wind.values[1]) and pressure.values[1] == 999


def test_a_named_code_in_a_log():
    text = "time,event,duration_s\n2024-01-13 10:00,a,9999\n2024-01-13 11:00,b,5"
    np.testing.assert_array_equal(log_of(text, missing="9999").durations, [np.nan, 5])


def test_a_row_with_an_impossible_year_leaves_the_story_as_it_was():
    meals = {8: "breakfast", 12: "lunch", 19: "dinner"}

    def told(rows):
        log = log_of("start,end,activity\n" + "\n".join(map(",".join, rows)))
        return [story.text for story in narrative.narrate(log, day="2022-03-16")], said(log)

    for seed in range(8):
        rng = random.Random(seed)
        rows = [
            [
                f"2022-03-{day:02} {hour}:{rng.randrange(10, 30)}",
                f"2022-03-{day:02} {hour}:50",
                meal,
            ]
            for day in range(1, 21)
            for hour, meal in meals.items()
            if (day, meal) != (16, "lunch")
        ]
        row, side = rng.randrange(30), seed % 2
        cells = rows.pop(row)
        clean, _ = told([*rows, [cells[0], "", cells[2]]] if side else rows)
        cells[side] = rng.choice(["1970", "1970", "2092", "2202"]) + cells[side][4:]
        story, warnings = told([*rows[:row], cells, *rows[row:]])
        lost = "\n\nOne row of the file could not be read, and was not judged."
        assert [text.removesuffix(lost) for text in story] == clean and "lunch" in story[0], seed
        assert f"(line {row + 2})" in warnings, seed
