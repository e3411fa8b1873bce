import datetime
import re
from pathlib import Path

import numpy as np
import pytest

from narrative.language import Dates, Figures
from narrative.language.phrasebook import stock_phrases

ROOT = Path(__file__).parents[3]
BOOKS = sorted(path.stem for path in (ROOT / "narrative/language/en").glob("*.toml"))
SCALES = {"": 1, "million": 1e6, "billion": 1e9, "trillion": 1e12}


def plain(text):
    return re.sub("[\xa0\u202f]", " ", text)


def read(figure):
    number, _, scale = figure.text.replace(",", "").partition("\xa0")
    return float(number) * SCALES[scale]


@pytest.mark.parametrize(
    ("values", "lang", "unit", "expected"),
    [
        ([18.63, 143.95], "en", None, ["18.63", "143.95"]),
        ([1_234_567, 4e6], "en", "$", ["$1.23 million", "$4 million"]),
        ([2.5e9, 1.1e9], "fr", "kWh", ["2,5 milliards de kWh", "1,1 milliard de kWh"]),
        ([6616.237, 107.0], "en", None, ["6,616", "107"]),
        ([50.1234, 50.4321], "en", "%", ["50.123%", "50.432%"]),
        ([-3.5, 2], "en", "€", ["-€3.5", "€2"]),
    ],
)
def test_figures(values, lang, unit, expected):
    quote = Figures(values, lang, unit)
    assert [plain(quote(value).text) for value in values] == expected


def test_figures_stay_apart_and_bounds_stay_true():
    rng = np.random.default_rng(0)
    for _ in range(300):
        centre = rng.choice([-1, 1]) * 10 ** rng.uniform(-4, 13)
        values = np.sort(centre * (1 + rng.normal(size=3) * 10 ** rng.uniform(-6, 0)))
        quote = Figures(values, "en")
        told = [read(quote(value)) for value in values]
        assert told == sorted(set(told)) == pytest.approx(values, rel=0.005)
        slack = abs(centre) * 1e-13
        assert read(quote(values[0], "down")) <= values[0] + slack
        assert read(quote(values[2], "up")) >= values[2] - slack


@pytest.mark.parametrize(
    ("lang", "resolution", "end", "expected"),
    [
        ("en", "day", "2024-05-05", "from 3 May 2024 to 5 May"),
        ("fr", "day", "2024-05-05", "du 3 mai 2024 au 5 mai"),
        ("fr", "month", "2025-08-01", "de mai 2024 à août 2025"),
        ("fr", "quarter", "2025-01-01", "du 2e trimestre 2024 au 1er trimestre 2025"),
        ("en", "minute", "2024-05-04T09:30", "from 6:00 AM on 3 May 2024 to 9:30 AM on 4 May"),
        ("fr", "minute", "2024-05-03T09:30", "le 3 mai 2024 de 6 h 00 à 9 h 30"),
    ],
)
def test_spans(lang, resolution, end, expected):
    ends = datetime.datetime(2024, 5, 3, 6), datetime.datetime.fromisoformat(end)
    dates = Dates(ends, lang, resolution)
    assert plain(dates.language.phrase(dates.span(*ends))) == expected


def test_a_time_that_was_not_announced_keeps_its_date_and_so_do_later_ones():
    first, other = datetime.datetime(2024, 5, 3, 6), datetime.datetime(2023, 1, 2, 7)
    dates = Dates([first], "en", "minute", titled=first.date(), short=True)
    told = [dates.name(moment) for moment in (first, other, first)]
    assert told == ["6 AM", "2 January 2023 at 7 AM", "3 May 2024 at 6 AM"]


@pytest.mark.parametrize("book", sorted(set(BOOKS) - {"reading"}))
def test_both_languages_have_the_same_phrases(book):
    """The book for reading is left out, since it lists each language's own words."""
    assert stock_phrases(book, "en").keys() == stock_phrases(book, "fr").keys()
