import io

import pytest

from narrative.reading import read_series

ROWS = "".join(f"{2000 + n} {100 + n} {5 + n}\n" for n in range(12))


def read(text):
    return read_series(io.StringIO(text))


@pytest.mark.parametrize(
    ("head", "separator", "names"),
    [
        ("# measured in lab", " ", ["column 2", "column 3"]),
        ("# Run from March\n# Columns: year volts amps", " ", ["volts", "amps"]),
        ("# Fields: year,volts,amps", ",", ["volts", "amps"]),
    ],
)
def test_a_comment_is_a_header_only_if_it_holds_names(head, separator, names):
    found = read(f"{head}\n{ROWS.replace(' ', separator)}")
    assert [one.name for one in found][-2:] == names and found[-1].values[0] == 5


def test_a_column_of_currencies_gives_each_series_its_unit():
    rows = (f"{2000 + n},Spain,EUR,{100 + n}\n{2000 + n},Japan,JPY,{9000 + n}\n" for n in range(9))
    found = read("year,country,currency,sales\n" + "".join(rows))
    assert [(one.name, one.unit, one.warnings) for one in found] == [
        ("Spain", "EUR", ()),
        ("Japan", "JPY", ()),
    ]
