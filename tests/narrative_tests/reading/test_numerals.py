import numpy as np
import pytest

from narrative.errors import InputError
from tests.narrative_tests.reading.helpers import only, series_of


def column(cells, delimiter="\t", **options):
    rows = [f'2024-01-{day:02}{delimiter}"{cell}"' for day, cell in enumerate(cells, 1)]
    return only("\n".join([f"date{delimiter}x", *rows]), **options)


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        (["1,5", "2", ",25"], [1.5, 2, 0.25], None),
        (["1,234.5", "1,234", "12"], [1234.5, 1234, 12], None),
        (["1.234,5", "1.234", "12"], [1234.5, 1234, 12], None),
        (["1,234,567", "1,234"], [1234567, 1234], None),
        (["12,34,567", "1,234"], [1234567, 1234], None),
        (["0,123", "1,234"], [0.123, 1.234], None),
        (["1 234,5", "1\xa0234", "1\u202f000"], [1234.5, 1234, 1000], None),
        (["1'234.5", "1’000"], [1234.5, 1000], None),
        (["$1,200", "-$5", "$-6", "($7.50)", "$(8)"], [1200, -5, -6, -7.5, -8], "$"),
        (["12,50 €", "−3 €"], [12.5, -3], "€"),
        (["45%", "4.5 %"], [45, 4.5], "%"),
        (["21.5 °C", "-1 °C"], [21.5, -1], "°C"),
        (["1e3", "1.5E-2", "+2.e+1", "−1.234e0"], [1000, 0.015, 20, -1.234], None),
        (["1,5e3", "1,234E3"], [1500, 1234], None),
        (["5-", "12.5 p"], [-5, 12.5], None),
    ],
)
def test_spellings(cells, values, unit):
    series = column(cells)
    assert (series.values.tolist(), series.unit, series.warnings) == (values, unit, ())


@pytest.mark.parametrize("sign", ["", "NA", "null", ".", ":", "#N/A", "NaN", "n/a", "..", "-"])
def test_signs_for_missing(sign):
    series = column([sign, "1", sign, "2", sign])
    np.testing.assert_array_equal(series.values, [np.nan, 1, np.nan, 2, np.nan])
    assert series.warnings == ()


@pytest.mark.parametrize("cell", ["about 2", "inf", "1e999", "#DIV/0!", "<2", "1.2.3", "2 6"])
def test_other_text_is_missing_with_a_warning(cell):
    series = column(["1", cell, "3", "4"])
    np.testing.assert_array_equal(series.values, [1, np.nan, 3, 4])
    assert "1 row (line 3)" in series.warnings[0]


@pytest.mark.parametrize("cell", [">1,000", "about 50", "12 thousand"])
def test_text_that_may_be_the_peak_is_asked_about(cell):
    with pytest.raises(InputError, match=f"line 3: '{cell}'.*--missing="):
        column(["1", cell, "3", "4"])
    assert np.isnan(column(["1", cell, "3", "4"], missing=cell).values[1])


def test_full_width_digits():
    assert column(["1.5", "－５７．０８", "3"]).values.tolist() == [1.5, -57.08, 3]


def test_a_suffix_scales_a_number():
    cells = ["990", "1.1K", "12k", "3.4M", "-5 M", "1.25B", "2bn"]
    assert column(cells).values.tolist() == [990, 1100, 12e3, 3.4e6, -5e6, 1.25e9, 2e9]
    assert column(["$900K", "$1.2M"]).point(1)["value"] == 1.2e6
    assert column(["£900k", "£1.2m"]).values.tolist() == [9e5, 1.2e6]
    assert column(["2MW", "3MW"]).values.tolist() == [2, 3]


@pytest.mark.parametrize(("name", "letter"), [("temperature", "K"), ("size", "B")])
def test_kelvins_and_bytes_are_no_suffixes(name, letter):
    series = only(f"year,{name}\n2020,293{letter}\n2021,295{letter}")
    assert (series.values.tolist(), series.unit) == ([293, 295], letter)


def test_values_are_rounded_exactly_as_python_rounds_them():
    random = np.random.default_rng(0)
    values = (random.normal(size=3000) * 10.0 ** random.integers(-8, 20, 3000)).tolist()
    for spelling in ("{!r}", "{:.4f}", "{:.12g}", "{:.18e}", "{:.16f}"):
        cells = [spelling.format(value) for value in values]
        assert only("\n".join(cells)).values.tolist() == list(map(float, cells))


@pytest.mark.parametrize(
    ("delimiter", "cells"),
    [
        ("\t", ["1,234", "2,345"]),
        (";", ["1.234", "987"]),
        (";", ["1,234", "987"]),
        (",", ["1.234", "987"]),
        (",", ["1,234", "2,345"]),
    ],
)
def test_a_mark_that_could_be_either_is_asked_about(delimiter, cells):
    with pytest.raises(InputError, match=r"line 2.*--decimal=point or --decimal=comma"):
        column(cells, delimiter)
    found = {column(cells, delimiter, decimal=mark).values[0] for mark in ("point", "comma")}
    assert found == {1.234, 1234}


@pytest.mark.parametrize(
    ("delimiter", "cells", "value"),
    [
        (";", ["$1,234", "$2,345"], 1234),
        (",", ["1.234", "2.345"], 1.234),
        (",", ["1.234", "2345"], 1.234),
        (",", ["1,234", "987"], 1234),
        (",", ["$1,234", "$2,345"], 1234),
    ],
)
def test_a_mark_that_the_file_settles(delimiter, cells, value):
    series = column(cells, delimiter)
    assert (series.values[0], series.warnings) == (value, ())


def test_a_comma_that_only_semicolons_show_to_be_decimal_is_pointed_out():
    series = column(["1,900", "1,859"], ";")
    assert series.values.tolist() == [1.9, 1.859] and "--decimal=point" in series.warnings[0]
    assert column(["1,900", "1,85"], ";").warnings == ()


def test_another_column_settles_the_mark():
    assert series_of("a;b\n1.234;0,5\n987;1,5\n")[0].values.tolist() == [1234, 987]


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        (["1.5", "2,5"], {}, "mixes decimal points and decimal commas"),
        (["1.5", "2.5"], {"decimal": "comma"}, "line 2: '1.5' is not a number"),
        (["900 ms", "1.2 s"], {}, "mixes units"),
        (["$5", "€6"], {}, "mixes units"),
    ],
)
def test_refusals(cells, options, message):
    with pytest.raises(InputError, match=message):
        column(cells, **options)


@pytest.mark.filterwarnings("error")
def test_the_largest_values_raise_no_warning():
    assert series_of("step,x\n1.7e308,1.7e308\n-1.7e308,-1.7e308")[0].values[0] == -1.7e308
