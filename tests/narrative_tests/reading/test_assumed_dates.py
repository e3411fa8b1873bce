"""Data that does not show its whole dates is told, with no more of them than it shows."""

import re

import numpy as np
import pytest

import narrative
import truce_jax
from narrative.errors import InputError
from narrative.language import LANGUAGES
from narrative.language.phrasebook import stock_phrases
from narrative.reading import read_log, read_series
from narrative.showing import html
from tests.narrative_tests.reading.helpers import log_of, only, said, series_of

WEEKDAY = r"(mon|tues|wednes|thurs|fri|satur|sun)day|week-?end|weekday|en semaine"
WEEKDAY += r"|(lun|mar|mercre|jeu|vendre|same)di|dimanche"
GUESSED = re.compile(rf"\b20[0-3]\d\b|{WEEKDAY}", re.IGNORECASE)
MONTH = re.compile(r"\b(mar|march|mars|apr|april|avr|avril)\b", re.IGNORECASE)
START = np.datetime64("2022-11-14T00:00")  # a Monday, seven weeks before a new year


def stamp(hours, form="%b %d %H:%M"):
    return (START + np.timedelta64(int(hours * 60), "m")).item().strftime(form)


def metric(form="%b %d %H:%M", count=70 * 24, step=1.0):
    """Two measures that are low at weekends, with a spike near the end."""
    random, hours = np.random.default_rng(0), np.arange(count) * step
    values = 100 - 60 * (hours // 24 % 7 >= 5) + random.normal(0, 2, (2, count))
    values[0, -count // 7] += 300
    rows = (f"{stamp(at, form)},{a:.1f},{b:.1f}" for at, a, b in zip(hours, *values, strict=True))
    return "\n".join(["time,load,heat", *rows])


def diary(form="%b %d %H:%M"):
    """Work on five days a week, of which one is missed, and a swim on the seventh."""
    rows = ["time,activity"]
    for day in range(70):
        rows += [f"{stamp(day * 24 + (7 if day % 7 < 5 else 10), form)},breakfast"]
        rows += [f"{stamp(day * 24 + 11, form)},work"] * (day % 7 < 5 and day != 58)
        rows += [f"{stamp(day * 24 + 15, form)},swim"] * (day % 7 == 6 or day == 59)
        rows += [f"{stamp(day * 24 + 19, form)},dinner"]
    return "\n".join(rows)


def seen(results):
    """All that a reader sees: titles, texts and the words of charts."""
    assert len(results)
    return " ".join(f"{one.title} {re.sub('<[^>]*>', ' ', html.body(one))}" for one in results)


def everything(data, lang, **options):
    jobs = [narrative.narrate, narrative.incidents]
    jobs += [] if isinstance(data, list) else [narrative.overview]
    return seen([one for job in jobs for one in job(data, lang=lang, **options)])


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize(("read", "text"), [(log_of, diary), (series_of, metric)])
def test_a_table_without_years_is_told_without_years_or_weekdays(read, text, lang):
    assert re.search(WEEKDAY, everything(read(text(), year=2022), lang), re.IGNORECASE)
    told = everything(read(text()), lang)
    assert not GUESSED.search(told) and re.search("January|janvier", told)


@pytest.mark.parametrize("lang", LANGUAGES)
def test_stories_and_comparisons_name_no_year_or_weekday(lang):
    series = series_of(metric("%d %b", 70, 24))
    told = [
        *truce_jax.caption(series, lang=lang, detail="full"),
        *truce_jax.caption(series[0], lang=lang, window="month"),
        truce_jax.compare(series, lang=lang),
    ]
    assert not GUESSED.search(seen(told)) and re.search("January|janvier", seen(told))


def test_a_text_log_without_years_that_is_told_as_events_names_none():
    lines = [row.replace(",", ":00 home app[1]: ") for row in diary().splitlines()[1:]]
    assert not GUESSED.search(everything(log_of("\n".join(lines)), "en", domain="services"))


@pytest.mark.parametrize("lang", LANGUAGES)
def test_a_table_of_one_day_whose_order_is_unclear_names_no_date(lang):
    form = "03/04/2024 %H:%M"
    series = series_of(metric(form, 90, 0.25))
    log = log_of("\n".join(diary(form).splitlines()[:4]))
    told = everything(log, lang) + everything(series, lang)
    told += seen([*truce_jax.caption(series, lang=lang), truce_jax.compare(series, lang=lang)])
    assert not GUESSED.search(told) and not MONTH.search(told)
    assert "--date_order" in said(log) and "--date_order" in said(series[0])
    assert MONTH.search(everything(series_of(metric(form, 90, 0.25), date_order="dmy"), lang))


@pytest.mark.parametrize(
    ("text", "flag"),
    [
        ("time,event\n03/04/2024 9:00,a\n04/05/2024 9:00,b", "--date_order"),
        ("start,end,event\n03/04/2024 9:00,05/04/2024 9:00,a", "--date_order"),
        ("time,event\n03/04 9:00,a\n05/04 9:00,b", "--date_order"),
        ("time,event\n3 Jan 9:00,a\n3 Jun 9:00,a\n3 Dec 9:00,a\n3 Mar 9:00,a", "--year"),
    ],
)
def test_a_doubt_that_changes_more_than_a_name_is_asked_about(text, flag):
    with pytest.raises(InputError, match=flag):
        log_of(text)


def test_files_whose_dates_would_place_them_are_asked_about(tmp_path):
    paths = [tmp_path / f"{day}.csv" for day in "35"]
    for path in paths:
        path.write_text(f"time,event\n0{path.stem}/04/2024 9:00,a")
    with pytest.raises(InputError, match=r"3\.csv.*--date_order"):
        read_log(paths)
    for path in paths:
        path.write_text(f"time,x\n0{path.stem}/04/2024 9:00,1\n0{path.stem}/04/2024 9:05,2")
    with pytest.raises(InputError, match="--date_order"):
        truce_jax.compare([read_series(path)[0] for path in paths])


def test_ranges_are_not_taken_for_days_without_a_year():
    with pytest.raises(InputError, match="--time_column=none"):
        only("age,people\n1-4,5\n5-9,7\n10-14,3\n15-19,2\n20-24,9")


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("book", ["events", "metrics", "servers", "comparisons"])
def test_each_phrase_that_names_days_of_the_week_has_a_twin(book, lang):
    phrases = stock_phrases(book, lang)
    for key, variants in phrases.items():
        if re.search(WEEKDAY, re.sub("same weekday|{weekdays}", "", " ".join(variants))):
            assert f"no_year.{key}" in phrases, key
