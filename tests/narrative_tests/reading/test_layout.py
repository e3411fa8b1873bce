import gzip

import pytest

from narrative.errors import InputError
from narrative.files import decoded
from tests.narrative_tests.reading.helpers import by_name, only, points, series_of

ROWS = "2024-01-13,1.5\n2024-01-14,2\n2024-01-15,3.25\n"
CLEAN = "date,température\n" + ROWS
POINTS = [("2024-01-13", 1.5), ("2024-01-14", 2), ("2024-01-15", 3.25)]


@pytest.mark.parametrize(
    "text",
    [
        *(CLEAN.encode(e) for e in ("utf-8-sig", "utf-16", "utf-16-be", "utf-16-le", "utf-32")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", "\r\r\n", "\n\n", ",\n", " \n")),
        *(CLEAN.replace(",", mark) for mark in (";", "\t", "|", " ", "    ", " , ", "\t\t", " | ")),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", " ").replace(".", ","),
        gzip.compress(CLEAN.encode(), mtime=0),  # The bytes name the test, so they hold no clock.
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Weather\n\n" + CLEAN,
        "Weather,\n,\n" + CLEAN + ",\n,\n",
        "2024-02-01\n" + CLEAN,
        "# made by a logger, v2\n# 2024-02-01\n" + CLEAN,
        "# " + CLEAN,
        "Station,Orly\nLatitude,48.7\nExported,2024-02-01\n" + CLEAN,
        'This file, made in 2024, holds "daily" means; see notes, terms, and so on.\n' * 40 + CLEAN,
        'A stray " mark\n' + CLEAN,
        "latitude,longitude,elevation\n52.5,13.4,38\n\n" + CLEAN,
        ",Weather\n" + CLEAN,
        "When,What\n" + CLEAN,
        "date,température\n,°C\n" + ROWS,
        "date,température\nYYYY-MM-DD,(deg C)\n" + ROWS,
        '"date" , " température "\n' + ROWS,
        "```csv\n" + CLEAN + "```\n",
        "| date | température |\n|---|--:|\n"
        + "".join(f"| {r.replace(',', ' | ')} |\n" for r in ROWS.split()),
    ],
)
def test_reads_as_its_clean_twin(text):
    series = only(text)
    assert (series.name, points(series), series.warnings) == ("température", POINTS, ())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize(
    "text", ["°C\n1\n2\n", "µg/m³\n1\n2\n", "prix;unité\n" + "12,5;€\n" * 400, "Ñ\n" * 9]
)
def test_tiny_files_and_files_dense_with_symbols_are_decoded_rightly(text, encoding):
    found, warnings = decoded(text.encode(encoding))
    assert (found, bool(warnings)) == (text.encode(), encoding == "cp1252")


def test_an_encoding_that_is_not_unicode_is_named():
    series = only(CLEAN.encode("cp1252"))
    assert (series.name, points(series)) == ("température", POINTS)
    assert "Windows-1252" in series.warnings[0] and "--encoding" in series.warnings[0]
    series = only(("date,łazienka\n" + ROWS).encode("cp1250"), encoding="cp1250")
    assert (series.name, series.warnings) == ("łazienka", ())


@pytest.mark.parametrize(
    ("extra", "note"),
    [
        ("Total,6.75\n", "1 row (line 5)"),
        ("\nSource: a logger\n* provisional, see notes, page 2\n", "2 rows (the first at line 6)"),
        ("# 2024-01-16,9\n", "1 row (line 5)"),
    ],
)
def test_what_follows_the_table_is_left_out_with_a_warning(extra, note):
    series = only(CLEAN + extra)
    assert points(series) == POINTS
    assert series.warnings[0].startswith(note)


def test_a_bad_first_row_is_not_silently_taken_for_a_header():
    series = only("date,x\noops,5\n" + ROWS)
    assert (series.name, points(series)) == ("x", POINTS)
    assert "line 2" in series.warnings[0]


def test_a_repeated_header_is_left_out():
    series = only(CLEAN + "date,température\n2024-01-16,4\n")
    assert len(series) == 4
    assert "line 5" in series.warnings[0]


def test_a_second_table_is_not_mixed_with_the_first():
    with pytest.raises(InputError, match="--header_line=6 for 'date', 'rain'"):
        only(CLEAN + "\ndate,rain\n" + ROWS)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("3\n1\n2", [3, 1, 2]),
        ("3,1,2.5\n", [3, 1, 2.5]),
        ("100 200 300", [100, 200, 300]),
        ("1 100\n2 150\n3 120", [100, 150, 120]),
        ("ventes\n1 200\n1 300,5", [1200, 1300.5]),
        ("7", [7]),
        ("NA\n1\n2\nNA\n", [None, 1, 2, None]),
        ('x\n""\n1\n""\n2\n', [None, 1, None, 2]),
        ("x\n1,5\n2,5\n", [1.5, 2.5]),
        ("1,5\n2\n2,5\n", [1.5, 2, 2.5]),
        ("2019\n2020\n2021\n", [2019, 2020, 2021]),
        (",0\n0,5\n1,7\n", [5, 7]),
        ('"x"\n"1" 5\n"2" 7\n', [5, 7]),
        ("name,x\na,5\nb,7\nTotal,12\n", [5, 7]),
    ],
)
def test_without_times_the_rows_give_the_order(text, values):
    assert [value for _, value in points(only(text))] == values


def test_one_column_or_two_is_asked():
    with pytest.raises(InputError, match=r"--decimal=comma.*--delimiter=,"):
        only("7,5\n2,5\n")
    assert only("7,5\n2,5\n", decimal="comma").values.tolist() == [7.5, 2.5]
    assert len(series_of("7,5\n2,5\n", delimiter=",")) == 2


@pytest.mark.parametrize("delimiter", [",", ";", "\t", " "])
def test_no_header(delimiter):
    text = f"2024-01-13 10:00{delimiter}1.5\n2024-01-13 11:00{delimiter}2\n"
    assert points(only(text)) == [("2024-01-13T10:00:00", 1.5), ("2024-01-13T11:00:00", 2)]


@pytest.mark.parametrize(
    ("header", "names"),
    [
        (",Paris,,Lyon\ndate,min,max,min", ["Paris min", "Paris max", "Lyon min"]),
        ("Price,Low,High,Close\nTicker,AAPL,AAPL,AAPL\nDate,,,", ["Low", "High", "Close"]),
        ("Price,Close,Close,Close\nTicker,A,B,C\nDate,,,", ["A", "B", "C"]),
        ("date,x,x,", ["x", "x (2)", "column 4"]),
        ("date,10,20,30", ["10", "20", "30"]),
        ('date,"low\nprice",a,"b ""c"""', ["low price", "a", 'b "c"']),
        ("date,A,C,F", ["A", "C", "F"]),
        ("date,x,x,y\n,min,max,", ["x min", "x max", "y"]),
        ("date,a,b,c\nEurope,,,", ["a", "b", "c"]),
        ("# Columns: date,a,b,c", ["a", "b", "c"]),
    ],
)
def test_names(header, names):
    assert list(by_name(header + "\n2024-01-13,1,2,3\n2024-01-14,4,5,6\n")) == names


def test_units():
    found = series_of("date,a,b (kW)\n,°C,\n2024-01-13,1,2\n")
    assert [series.unit for series in found] == ["°C", "kW"]


def test_an_empty_cell_among_aligned_columns_keeps_its_place():
    text = (
        "date          low  high price\n2024-01-13    1.5         2.5\n"
        "2024-01-14                3.5\n2024-01-15    2.0         4.5\n"
    )
    found = by_name(text)
    assert [value for _, value in found["low"]] == [1.5, None, 2]
    assert [value for _, value in found["high price"]] == [2.5, 3.5, 4.5]


def test_an_empty_cell_between_tabs_keeps_its_place():
    found = by_name("date\ta\tb\n2024-01-13\t\t1\n2024-01-14\t2\t\n2024-01-15\t\t3\n")
    assert [value for _, value in found["b"]] == [1, None, 3]


def test_a_header_without_a_name_for_the_row_names_is_not_shifted():
    assert by_name("a\tb\nr1\t1\t2\nr2\t3\t5\nr3\t1\t1\n")["b"] == [(0, 2), (1, 5), (2, 1)]


def test_header_line_overrides_the_guess():
    assert list(by_name("10,20\n5,6\n3,4\n", header_line=1, delimiter=",")) == ["10", "20"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        (" \n\n", "is empty"),
        ("date,x\n", "no rows of data"),
        ("date,x\n2024-01-13,1,5\n2024-01-14,2,5\n", "line 2 has 3 cells under a header of 2"),
        ("date,x\n2024-01-13,a\n", "no column of numbers"),
        ("date a b\n2024-01-13 1 2\n2024-01-14 333\n2024-01-15 1 2\n", "line 3 has 2 of 3 cells"),
        ("日付,値\n2024-01-13,1\n、".encode("shift_jis"), "--encoding"),
        (bytes(range(256)), "not text"),
        (b"%PDF-1.7", "PDF"),
        (b"<!DOCTYPE html><html></html>", "HTML"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(InputError, match=message):
        series_of(text)


@pytest.mark.parametrize("preamble", ["lat,lon,alt\n52.5,13.4,38\n\n", "Site,12\nLat,48.7\n"])
def test_numbers_in_a_preamble_are_no_data_even_where_the_table_has_no_times(preamble):
    series, _ = series_of(preamble + "name,rain,sun\na,5,1\nb,7,2\nc,6,1\n")
    assert (series.name, series.values.tolist()) == ("rain", [5, 7, 6])


def test_exports_of_one_row_continue_one_table():
    assert points(only("".join(f"date,x\n{row}\n" for row in ROWS.split()))) == POINTS
