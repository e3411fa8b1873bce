import numpy as np

from narrative.data.series import Series
from tests.narrative_tests.drawing.reading_back import parse
from truce_jax import check
from truce_jax.checking import results
from truce_jax.reports.page import page

YEARS = [2019, 2020, 2021]
MARKUP = "</script><img src=x onerror=\"document.title='run'\"> &lt; {text}"


def page_of(text, values=(100, 150, 120), **options):
    told = check(values, text, **{"times": YEARS} | options)
    return parse(page([told], title="sales.csv", lang=told.lang))


def test_each_sentence_has_its_verdict_in_words_and_lights_its_own_evidence():
    shown = page_of("It was 100 in 2019. It was 163 in 2021. It will double.")
    checked = shown.all(".checked")
    assert [one.one("b").text for one in checked] == [
        "✓ supported",
        "✗ contradicted",
        "? unchecked",
    ]
    assert checked[1].one("small").text == "The series was 120 in 2021."
    assert [one.classes for one in shown.all(".s")] == [["s", "s1"], ["s", "s2"]]
    assert [shown.one(f".e{n}").text[:3] for n in (1, 2)] == ["100", "120"]
    assert "Supported: 1. Contradicted: 1. Unchecked: 1." in shown.text


def test_the_text_and_the_names_stay_text():
    shown = page_of(f"{MARKUP}\n\nIt was 5 in 2019\x1b[31m\u202e.", name=MARKUP)
    assert not shown.all("img") and "showEvidence" in shown.one("script").text
    assert MARKUP in shown.all(".checked")[0].text
    assert "\x1b" not in shown.text and "\u202e" not in shown.text


def test_a_french_page():
    shown = page_of("Elle était de 163 en 2021.")
    assert shown.one(".checked").one("b").text == "✗ contredit"
    assert shown.one("html").attributes["lang"] == "fr"


def test_a_long_text_is_cut_into_panels_and_the_contradicted_keep_their_chart(monkeypatch):
    monkeypatch.setattr(results, "MOST_CHARTED", 2)
    _, *panels = page_of("It was 100 in 2019. " * 19 + "It was 5 in 2020.").all(".body")
    assert [len(panel.all(".checked")) for panel in panels] == [5, 5, 5, 5]
    assert [len(panel.all("figure")) for panel in panels] == [1, 0, 0, 1]


def test_a_table_draws_the_series_that_are_spoken_of():
    table = [
        Series(name=name, values=np.array([1.0, 2, n + 3]), unit=f"u{n}")
        for n, name in enumerate(["Tea", "Milk", "Rum", "Gin", "Port", "Ale"])
    ]
    told = check(table, claims={"kind": "value", "series": "Ale", "time": 2, "value": 8})
    assert parse(told._repr_html_()).one("figure").one(".e1").text.startswith("8")
