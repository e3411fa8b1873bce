import numpy as np
import pytest

from narrative.reading import Series
from truce_jax import Caption, Captioner
from truce_jax.captioning.chart import Chart
from truce_jax.captioning.quoting import Quoter
from truce_jax.captioning.results import Point
from truce_jax.captioning.summary import summarise


def plain(text):
    return text.replace("\u00a0", " ").replace("\u202f", " ")


def told(values, found, overall=None, *, lang="en", name="Brent", step="D", resolution="day"):
    """The summary of given captions, whatever the model would choose."""
    times = np.datetime64("2008-07-01", step) + np.arange(len(values))
    series = Series(
        name=name,
        values=np.array(values, float),
        times=times.astype("datetime64[us]"),
        resolution=resolution,
    )
    chart = Chart(series, None)
    captions = [
        Caption(text="", pattern=p, locate=at, truth=1, evidence=tuple(map(chart.point, rows)))
        for p, at, rows in found
    ]
    return plain(summarise(chart, captions, overall, lang))


def test_a_rise_and_a_peak():
    arguments = (
        [18.63, 30, 60, 143.95, 40, 50, 58.64],
        [("peak", "middle", (1, 3, 4))],
        "ends_higher",
    )
    assert told(*arguments) == (
        "Brent rose overall, from 18.63 (1 July 2008) to 58.64 (7 July). It peaked in the middle, "
        "at 143.95 (4 July), then fell to 40 (5 July)."
    )
    assert told(*arguments, lang="fr") == (
        "La série « Brent » a augmenté dans l'ensemble, de 18,63 (1er juillet 2008) à 58,64 "
        "(7 juillet). Elle a culminé au milieu, à 143,95 (4 juillet), puis est redescendue à 40 "
        "(5 juillet)."
    )


def test_a_rise_that_ends_at_the_maximum_is_told_once():
    found = [("increase", "middle", (2, 4)), ("highest", "middle", (4,))]
    assert told([1, 1, 1, 5, 9, 8, 8], found).endswith(
        "It rose in the middle, from 1 (3 July) to 9 (5 July), its highest value."
    )


def test_one_movement_across_two_thirds_is_told_once_and_facts_come_in_time_order():
    found = [
        ("flat", "end", (4, 6)),
        ("decrease", "middle", (2, 4)),
        ("decrease", "beginning", (0, 2)),
    ]
    assert told([9, 7, 5, 3, 1, 1, 1], found, name="value", step="h", resolution="minute") == (
        "The series started at 9 (1 July 2008 at 12:00 AM) and ended at 1 (6:00 AM). It fell over "
        "the first two thirds, from 9 to 1 (4:00 AM). It stayed at 1 toward the end."
    )


@pytest.mark.parametrize(
    ("values", "english", "french"),
    [
        ([], "has no data.", "ne contient aucune donnée."),
        ([np.nan] * 5, "has no data.", "ne contient aucune donnée."),
        (
            [np.nan, 2.5],
            "has a single value, 2.5 (row 1).",
            "ne compte qu'une valeur, 2,5 (ligne 1).",
        ),
        ([2, 1], "went from 2 (row 0) to 1 (row 1).", "est passée de 2 (ligne 0) à 1 (ligne 1)."),
        (
            [5, 5, 5],
            "stayed constant at 5 (row 0 – row 2).",
            "est restée constante à 5 (ligne 0 – ligne 2).",
        ),
    ],
)
def test_series_with_nothing_to_tell(values, english, french):
    captioner = Captioner.load()
    assert captioner.caption(values).summary == f"The series {english}"
    assert captioner.caption(values, lang="fr").summary == f"La série {french}"


def test_noise_has_no_trend_but_a_zigzag_that_climbs_is_not_said_to_have_none():
    captioner = Captioner.load()
    assert "no clear trend" in captioner.caption(np.random.default_rng(0).normal(size=200)).summary
    zigzag = np.arange(200) % 2 * 100 + np.arange(200) * 0.5
    assert "no clear trend" not in captioner.caption(zigzag).summary


def test_without_captions_only_the_figures_are_given():
    assert told([2, 9, 1, 4], []).endswith(
        "It ranged between 1 (3 July) and 9 (2 July). No pattern could be confirmed."
    )


@pytest.mark.parametrize(
    ("values", "unit", "english", "french"),
    [
        ([41.361999999999995, 99.222], None, ["41.4", "99.2"], ["41,4", "99,2"]),
        ([0.00312, 5000.123], None, ["0.00312", "5,000"], ["0,00312", "5 000"]),
        ([5.0011, 5.0012], "%", ["5.0011%", "5.0012%"], ["5,0011 %", "5,0012 %"]),
        (
            [1.829e11, 1.5e9],
            "$",
            ["$182.9 billion", "$1.5 billion"],
            ["182,9 milliards de $", "1,5 milliard de $"],
        ),
        ([-3.5, 156309], "€", ["-€3.5", "€156,309"], ["-3,5 €", "156 309 €"]),
        (
            [999_999_999.9, 12.345],
            "kWh",
            ["1 billion kWh", "12.3 kWh"],
            ["1 milliard de kWh", "12,3 kWh"],
        ),
    ],
)
def test_rounding_and_units(values, unit, english, french):
    series = Series(name="x", values=np.array(values), unit=unit)
    points = [Point.of(series, row) for row in range(len(values))]
    for lang, expected in (("en", english), ("fr", french)):
        quote = Quoter(series, points, lang)
        assert [plain(quote.value(point).text) for point in points] == expected


def test_rounding_stays_close_and_keeps_values_in_order():
    rng = np.random.default_rng(0)
    for _ in range(300):
        values = np.sort(
            rng.normal() * 10 ** rng.uniform(-9, 5) + rng.normal(size=4) * 10 ** rng.uniform(-9, 5)
        )
        series = Series(name="x", values=values)
        points = [Point.of(series, row) for row in range(4)]
        quote = Quoter(series, points, "en")
        quoted = np.array([float(quote.value(point).text.replace(",", "")) for point in points])
        assert (np.diff(quoted) > 0).all()
        assert (np.abs(quoted - values) <= 0.006 * np.minimum(np.ptp(values), np.abs(values))).all()
