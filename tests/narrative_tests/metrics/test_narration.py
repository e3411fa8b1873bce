import dataclasses

import numpy as np
import pytest

import narrative
from narrative import InputError
from narrative.options import Options
from narrative.reading import read_series
from narrative.telling.metrics import Metrics
from tests.narrative_tests.metrics.made_up import office, series, unusual, without


def metric_rules(found):
    return Metrics(found, None, Options()).rules()


def told(values, lang="en", **options):
    (story,) = narrative.narrate([series(values.ravel())], most_unusual=1, lang=lang, **options)
    return story


def said(story):
    return [sentence.text.replace("\u00a0", " ") for sentence in story.body[0]]


def test_a_missing_rise_is_told_once_in_both_languages():
    values = office()
    values[10, 6:10] = [96, 104, 99, 103]
    story = told(values)
    assert story.title == "load: Thursday 14 March 2024"
    assert len(said(story)) == 2 and said(story)[1].startswith(
        "From 7 AM to 10 AM, it was unusually low instead of rising: it averaged 102, against a"
    )
    assert said(told(values, "fr"))[1].startswith(
        "De 7 h à 10 h, elle a été à un niveau anormalement bas au lieu d'augmenter : elle s'est "
        "établie à 102 en moyenne, contre"
    )
    assert [(f["kind"], f["label"]) for f in story.facts] == [("event", "low"), ("instead", "rise")]
    assert "H6 → rise" in map(str, metric_rules([series(values.ravel())])[None])


def test_an_ordinary_day_gives_its_figure_first():
    stories = narrative.narrate([series(office().ravel(), name="orders")])
    assert len(stories) == 21 and not unusual(stories)
    own, before = office()[3], office()[2]
    assert said(stories[3]) == [
        f"“orders” totalled {own.sum():,.0f}, against {before.sum():,.0f} for the day before.",
        "It was an ordinary day.",
        f"It stayed between {own.min():.0f} and {own.max():.0f} per hour.",
    ]


def test_a_lasting_shift_is_told_once():
    values = np.random.default_rng(1).normal(50, 1, 40 * 24)
    values[20 * 24 + 10 :] += 30
    assert unusual(narrative.narrate([series(values)])) == {"2024-03-24": ["shift up"]}


def test_the_weekends_after_a_shift_are_the_new_normal():
    values = office(49)
    values[np.arange(49) % 7 >= 5] //= 3
    values.ravel()[38 * 24 + 10 :] += 200
    values[9, 12] += 150
    assert unusual(narrative.narrate([series(values.ravel())])) == {
        "2024-03-13": ["spike"],
        "2024-04-11": ["shift up"],
    }


def test_every_day_of_a_passing_shift_is_told_and_the_return_is_not():
    values = office(30)
    values[12:17] += 150
    assert list(unusual(narrative.narrate([series(values.ravel())]))) == [
        f"2024-03-{day}" for day in range(16, 21)
    ]


def test_weekends_and_a_nightly_spike_are_routine():
    values = office(35)
    values[np.arange(35) % 7 >= 5, 6:21] = values[:10, :1] + np.arange(15)[None] % 4
    values[:, 2] += 900
    values[16, 2] -= 900
    values[26] = office(1)[0] + 900 * (np.arange(24) == 2)  # a working Saturday
    stories = narrative.narrate([series(values.ravel())])
    assert list(unusual(stories)) == ["2024-03-20", "2024-03-30"]
    assert "at weekends" in stories[26].text


def test_a_metric_that_stirs_only_on_sundays_is_routine():
    values = office(1) * (np.arange(42) % 7 == 6)[:, None]
    values[27] = 0
    assert list(unusual(narrative.narrate([series(values.ravel())]))) == ["2024-03-31"]


@pytest.mark.parametrize("as_rows", [True, False])
def test_a_gap_is_told_by_the_values_around_it(as_rows):
    whole, lost = series(office().ravel()), slice(5 * 24 + 22, 7 * 24 + 3)
    whole.values[lost] = np.nan
    stories = narrative.narrate([whole if as_rows else without(whole, lost)])
    assert unusual(stories) == {f"2024-03-{day:02}": ["gap"] for day in (9, 10, 11)}
    assert stories[6].paragraphs == (
        "No value was recorded between 9 PM on Saturday 9 March and 3 AM on Monday 11 March.",
    )


def test_closing_hours_and_a_change_of_clocks_are_no_gaps():
    hours = np.arange(21 * 24)
    closed = (hours % 24 < 5) | (hours // 24 % 7 >= 5)
    assert not unusual(narrative.narrate([without(series(office().ravel()), closed)]))
    times = np.datetime64("2024-03-20T00:00") + hours.astype("timedelta64[h]")
    table = {"time": [f"{time}Z" for time in times], "load": 50 + hours * 7 % 5}
    stories = narrative.narrate(read_series(table, timezone="Europe/Paris"))
    assert not unusual(stories)
    spring = stories[11].to_dict()
    assert (spring["start"], spring["end"], spring["points"]) == (
        "2024-03-31T00:00:00+01:00",
        "2024-04-01T00:00:00+02:00",
        23,
    )


def test_a_period_is_no_part_of_its_own_routine():
    values = office(6)
    values[3] += 1000
    story = told(values)
    (level,) = story.facts
    others = np.delete(values, 3, axis=0).mean(1)
    assert list(level["usual"].values()) == pytest.approx([others.min(), others.max()], abs=3)
    assert level["value"] == pytest.approx(values[3].mean())


def test_history_replaces_the_file_as_the_routine():
    values = office(30)
    values[28:] += 300
    whole = series(values.ravel())
    today, past = whole.take(slice(29 * 24, 29 * 24 + 12)), whole.take(slice(0, 20 * 24))
    (alone,) = narrative.narrate([today])
    assert alone.to_dict()["short_history"] == 0 and "too short" in alone.text
    for history, label in ((past, "high"), (whole, "after shift")):
        (story,) = narrative.narrate([today], [history])
        assert unusual([story]) == {"2024-04-02": [label]}
        assert story.text.endswith("The last value was recorded at 11 AM.")


def test_earlier_only_ignores_later_days():
    values = office()
    values[10, 12] += 200
    later = values.copy()
    later[11:, 12] += 200
    assert told(later, day="2024-03-14").text != told(values, day="2024-03-14").text
    assert told(later, day="2024-03-14", earlier_only=True).text == (
        told(values, day="2024-03-14", earlier_only=True).text
    )
    assert "spiked" in told(later, day="2024-03-14", earlier_only=True).text


def test_one_day_reads_as_it_does_among_all():
    values = office(40)
    values[30:32] += 200
    every = narrative.narrate([series(values.ravel())])
    for day, story in (("2024-04-04", every[31]), ("last", every[-1])):
        assert told(values, day=day).to_dict() == story.to_dict()


def test_a_rule_links_two_metrics_with_no_daily_cycle():
    rng = np.random.default_rng(2)
    slopes = rng.choice([-1, 0, 1], 30 * 8)
    slopes[15 * 8 + 3] = 1
    orders = 500 + 200 * np.outer(slopes, [-1, 0, 1]).ravel() + rng.integers(-5, 6, 720)
    mails = 2.0 * orders
    mails[15 * 24 + 9 :][:3] = [1000, 1004, 998]
    both = [series(orders, name="orders"), series(mails, name="mails")]
    assert "orders: rise(p-1) → mails: rise" in {
        str(rule).replace("←", "→") for rule in metric_rules(both)["mails"]
    }
    stories = narrative.narrate(both, subject="mails")
    rises = int((slopes == 1).sum() - 1)
    assert list(unusual(stories)) == ["2024-03-19"]
    assert said(stories[15])[1] == (
        "From 9 AM to 12 PM, it stayed between 998 and 1,004 per hour instead of rising, although "
        f"“orders” rose; the two moves went together on {rises} of {rises} other occasions."
    )


@pytest.mark.parametrize(
    ("unit", "step", "resolution", "title", "when"),
    [
        ("D", 1, "day", "week of 28 February 2000", "On Wednesday 1 March"),
        ("D", 7, "day", "Q1 2001", "On Saturday 24 February"),
        ("M", 1, "month", "2005", "In January"),
        ("M", 3, "quarter", "2015", "In Q1"),
        ("Y", 1, "year", "the 2060s", "In 2060"),
        ("m", 1, "minute", "Saturday 1 January 2000, 1:00 AM", "At 1 AM"),
    ],
)
def test_the_period_suits_the_sampling(unit, step, resolution, title, when):
    values = np.random.default_rng(3).normal(50, 1, 400)
    values[60] = 90
    times = (np.datetime64("2000-01-01", unit) + step * np.arange(400)).astype("datetime64[us]")
    stories = narrative.narrate(
        [series(values, times=times, resolution=resolution)], most_unusual=2
    )
    assert stories[0].title == f"load: {title}" and stories[1].severity != "alert"
    assert said(stories[0])[1].startswith(f"{when}, it spiked to 90, against a usual")


def test_units_change_no_finding():
    values = office(14)
    values[5, 3], values[9, 10:16] = 400, 300
    expected = unusual(narrative.narrate([series(values.ravel())]))
    assert len(expected) == 2
    for changed in (values * 1e-9, values * 1e12, values - 1e6):
        assert unusual(narrative.narrate([series(changed.ravel())])) == expected


def test_a_constant_metric_and_its_one_outage():
    values = np.ones((14, 24))
    assert not unusual(narrative.narrate([series(values.ravel())]))
    values[8, 4] = 0
    assert said(told(values))[1:] == ["At 4 AM, it dropped to 0, against a usual 1."]


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({"times": None}, {}, "--time_column"),
        ({"values": np.full(504, np.nan)}, {}, "every value is missing"),
        ({"values": np.full(504, 1e300)}, {}, "larger unit"),
        ({}, {"day": "2030-01-01"}, "from 2024-03-04 to 2024-03-24"),
        ({}, {"day": "Monday"}, "YYYY-MM-DD"),
        ({}, {"period": "case"}, "hour, day, week or month"),
        ({}, {"day_start": 24}, "from 0 to 23"),
        ({}, {"subject": "cpu"}, "There is 'load'"),
        ({}, {"most_unusual": 0}, "1 or more"),
        ({}, {"now": "2020-01-01"}, "no value before --now"),
        ({}, {"aggregate": "max"}, "sum, mean, rate"),
        ({}, {"threshold": 2}, "from 0 to 1"),
    ],
)
def test_refusals(changes, options, message):
    with pytest.raises(InputError, match=message):
        narrative.narrate([dataclasses.replace(series(office().ravel()), **changes)], **options)
