import ast
from pathlib import Path

import numpy as np
import pytest

from tests.oracles import story_judge
from tests.oracles.named_years import agreement, named_years
from tests.oracles.story_judge import faults

YEARS = np.arange("2000", "2012", dtype="datetime64[Y]")
HOURS = np.datetime64("2024-03-01T00", "h") + np.arange(240)
MONTHS = np.arange("2020", "2023", dtype="datetime64[M]")
NOISE = np.random.default_rng(0).normal(size=240)
HILL = [10, 20, 30, 40, 50, 60, 30, 28, 29, 31, 45, 42], YEARS
STEP = np.r_[np.tile([9.0, 10, 11], 40), np.tile([49.0, 50, 51], 40)], HOURS
RAMP = np.arange(240.0), HOURS
CURVE = np.arange(12.0) ** 2 + 1, YEARS
DAILY = np.round(50 + 20 * np.cos((np.arange(240) - 15) * np.pi / 12) + NOISE), HOURS
SPIKE = np.r_[np.tile([4.0, 5, 6], 40), 90, np.tile([4.0, 5, 6], 40)][:240], HOURS
SEASONAL = (np.repeat([10, 12, 15], 12) + np.tile(np.arange(12), 3) - 5.5), MONTHS
OUTAGE = np.r_[np.tile([49.0, 50, 51], 40), 5, 5, 5, 5, np.tile([49.0, 50, 51], 40)][:240], HOURS
WAVES = [0, 5, 9, 5, 0, 0, 4, 8, 4, 0, 0, 0], YEARS
MEANS = "It rose 50%, from an average of 10 in 2020 to 15 in 2022"
IN_PART = (
    "It rose from an average of 5.5 in January to March 2020 to 10.5 in the same months of 2022"
)
DIP = "It dipped to 5 on 6 March 2024 from 12 AM to 3 AM"
RISE = "It rose from 10 in 2000 to 60 in 2005"
END = "It ended at 42 in 2011"
JUMP = "It jumped from about 10 to about 50 on 6 March 2024 at 12 AM and stayed there"
CYCLE = "It followed a daily cycle, usually highest around 3 PM, at about 70"

# A true text, and the change of words that makes it false.
CASES = [
    (HILL, RISE, "rose", "fell"),
    (HILL, RISE, "60", "61"),
    (HILL, RISE, "2005", "2004"),
    (HILL, RISE, "It rose", "It soared"),
    (HILL, "It rose 6-fold, from 10 in 2000 to 60 in 2005", "6-fold", "7-fold"),
    (HILL, "It rose 500%, from 10 in 2000 to 60 in 2005", "500", "600"),
    (HILL, "It rose 50 points, from 10 in 2000 to 60 in 2005", "50 p", "60 p"),
    (HILL, "It halved, from 60 in 2005 to 30 in 2006", "30 in 2006", "28 in 2007"),
    (HILL, "It rose steadily from 10 in 2000 to 60 in 2005", "60 in 2005", "45 in 2010"),
    (HILL, "It rose steadily from 10 in 2000 to 60 in 2005", "steadily", "sharply"),
    (HILL, "It fell sharply from 60 in 2005 to 30 in 2006", "sharply", "slightly"),
    (
        HILL,
        "It rose, with ups and downs, from 10 in 2000 to 45 in 2010",
        "45 in 2010",
        "60 in 2005",
    ),
    (HILL, "It rose from 10 in 2000 to a peak of 60 in 2005", "60 in 2005", "50 in 2004"),
    (HILL, "It rose from 28 in 2007 to 45 in 2010, its highest since 2005", "2005", "2003"),
    (
        HILL,
        "It rose from 28 in 2007 to 31 in 2009, then rose faster to 45",
        "faster",
        "more slowly",
    ),
    (HILL, f"{RISE}, then fell to 30 in 2006, then held near 29 until 2009", "2009", "2010"),
    (HILL, "It fluctuated between 28 and 45 from 2006 to 2011", "45", "42"),
    (HILL, END, "42 in 2011", "45 in 2010"),
    (HILL, "It rose from 28 in 2007 to 42 in 2011, ending 30% below its peak", "30%", "7%"),
    (HILL, f"{END}, below its peak of 60 in 2005", "60 in 2005", "45 in 2010"),
    (HILL, f"{END}, within its usual range", "within", "above"),
    (HILL, f"{END}, down from 45 a year earlier", "down from 45", "up from 31"),
    (HILL, f"{END}, 30% below its peak", "30% below its peak", "close to its highest"),
    (HILL, "Its lowest value was 10 in 2000", "10 in 2000", "28 in 2007"),
    (HILL, f"{RISE}. Later, it fell to 28 in 2007", "Later", "Most notably"),
    (CURVE, "It rose, ever faster, from 1 in 2000 to 122 in 2011", "faster", "more slowly"),
    (CURVE, "It ended at 122 in 2011, its highest value", "highest", "lowest"),
    (STEP, JUMP, "12 AM", "6 PM"),
    (STEP, JUMP, "jumped", "dropped"),
    (STEP, JUMP, "about 50", "about 30"),
    (STEP, "It held near 10 from 1 March 2024 to 5 March", "5 March", "9 March"),
    (
        STEP,
        "It fluctuated around 10 from 1 March 2024 to 5 March",
        "fluctuated around",
        "stayed at",
    ),
    (STEP, "It fluctuated from 1 March 2024 to 5 March, with no clear trend", "5 M", "10 M"),
    (
        RAMP,
        "It rose from about 100 on 5 March 2024 to about 140 on 6 March at 8 PM",
        "rose from about 100 on 5 March 2024 to about 140 on 6 March at 8 PM",
        "jumped from about 100 to about 140 on 6 March 2024 at 12 AM",
    ),
    (DAILY, CYCLE, "3 PM", "9 AM"),
    (DAILY, CYCLE, "about 70", "about 60"),
    (DAILY, CYCLE, "a daily cycle", "a cycle of about 17 hours"),
    (SPIKE, "It spiked to 90 on 6 March 2024 at 12 AM", "spiked", "dipped"),
    (
        SPIKE,
        "It spiked to 90 on 6 March 2024 at 12 AM",
        "90 on 6 March 2024 at 12",
        "6 on 6 March 2024 at 3",
    ),
    (SPIKE, "It spiked to 90 on 6 March 2024", "spiked to", "spiked several times, as high as"),
    (SEASONAL, MEANS, "50%", "40%"),
    (SEASONAL, MEANS, "of 10", "of 11"),
    (SEASONAL, MEANS, "2022", "2021"),
    (SEASONAL, MEANS, "rose", "fell"),
    (SEASONAL, IN_PART, "March", "April"),
    (SEASONAL, IN_PART, "10.5 in the same months of", "15 in"),
    (
        SEASONAL,
        "It rose from an average of 10 in 2020 to 12 in 2021, then rose to 15 in 2022",
        "15",
        "20.5",
    ),
    (
        SEASONAL,
        "It rose from an average of 10 in the 12 months from January 2020 "
        "to 15 in the 12 months to December 2022",
        "December",
        "June",
    ),
    (
        SEASONAL,
        "Later, it rose from an average of 10 in 2020 to 12 in 2021",
        "Later",
        "Most recently",
    ),
    (RAMP, "It rose from an average of 11.5 on 1 March 2024 to 227.5 on 10 March", "10 M", "9 M"),
    (OUTAGE, DIP, "3 AM", "6 AM"),
    (OUTAGE, DIP, "dipped", "spiked"),
    (WAVES, "It went through two waves between 0 and 9 from 2000 to 2011", "two", "three"),
    (WAVES, "In all, six of its 12 values are 0", "six", "seven"),
    (HILL, "It dropped 50%, from 60 to 30 in 2006", "50%", "60%"),
]


@pytest.mark.parametrize(("series", "text", "old", "new"), CASES)
def test_a_true_text_passes_and_a_small_change_makes_it_fail(series, text, old, new):
    assert faults(f"{text}.", *series) == []
    (fault,) = faults(f"{text.replace(old, new)}.", *series)
    assert ("cannot read" in fault.reason) == ("soared" in new)


@pytest.mark.parametrize(
    ("old", "new"), [("augmenté", "baissé"), ("500", "50"), ("2005", "2006"), ("30 %", "20 %")]
)
def test_french_is_read_too(old, new):
    text = (
        "La série « A. B » a globalement augmenté de 500 %, passant de 10 $ en 2000 à un sommet "
        "de 60 $ en 2005. Elle a terminé à 42 $ en 2011, 30 % en dessous de son sommet."
    )
    options = {"lang": "fr", "name": "A. B", "unit": "$"}
    assert faults(text, *HILL, **options) == []
    assert len(faults(text.replace(old, new), *HILL, **options)) == 1


@pytest.mark.parametrize(
    ("text", "values", "clock"),
    [
        ("It followed a daily cycle.", NOISE, HOURS),
        ("It rose 300%, from -1 at row 0 to 2 at row 2.", [-1, 0, 2], None),
        ("It held near 2 from row 0 to row 3.", [1, 2, 2, 4, 900], None),
        ("There are no values between row 0 and row 3.", [1, np.nan, 2, 3], None),
        ("It has no data.", [1], None),
    ],
)
def test_claims_that_a_chart_would_seem_to_allow_are_false(text, values, clock):
    (fault,) = faults(text, values, clock)
    assert "cannot read" not in fault.reason


def test_the_judge_shares_no_code_with_the_writer():
    for path in Path(story_judge.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                name = getattr(node, "module", None) or node.names[0].name
                assert name.startswith(story_judge.__name__) or not name.startswith(
                    ("truce", "narr", "tests")
                )


def test_years_agree_within_one_and_are_pooled():
    assert named_years("2000, 2001, 2002 and 2008–2009", range(2000, 2011)) == {2002, 2008}
    found = agreement([({2003, 2008}, {2004}), ({2005}, {2001, 2010, 2015})])
    assert found == pytest.approx((1 / 3, 1 / 4, 2 / 7, 1.5))
