import dataclasses
import datetime
import doctest
import re
from pathlib import Path

from narrative.language.phrasebook import stock_phrases
from narrative.showing.results import Result
from narrative.writing.sentences import Sentence
from tests.narrative_tests.drawing import made_up
from tests.narrative_tests.drawing.reading_back import parse
from truce_jax.reports import page as pages

MARKUP = '</title></script><u onclick="x">&\u202e'


def read(exhibits, lang="en", title="file.csv"):
    """Checks that ids are unique, that links lead somewhere, and that nothing is fetched."""
    source = pages.page(exhibits, title=title, lang=lang)
    root = parse(source)
    ids = [one.attributes["id"] for one in root.all() if "id" in one.attributes]
    assert len(ids) == len(set(ids)) and "url(" not in source
    assert {link.attributes["href"] for link in root.all("a")} <= {f"#{name}" for name in ids}
    assert not any({"src", "onclick"} & set(one.attributes) for one in root.all())
    return root


def bare(kind="series", **details):
    return Result(kind=kind, title="title", body=[[Sentence("Text.")]], **details)


def addresses(exhibits):
    return [article.attributes["id"] for article in read(exhibits).all("article")]


def test_an_address_comes_from_the_subject_and_the_time():
    start = datetime.datetime(2024, 3, 16, 7, 5)
    exhibits = [
        bare("overview", subject="Anna"),
        bare("incident", subject="cpu", start=start),
        bare(
            "period",
            subject="Anna",
            start=start,
            date=start.date(),
            own_keys=lambda: {"period": "day"},
        ),
        bare("period", start=start),
        bare("case", subject="T 7", start=start, date=start.date()),
        *(
            bare(subject=name)
            for name in ("Côte d'Ivoire", "東京", "a", "A", "a~2", "?", "Page index")
        ),
    ]
    assert addresses(exhibits) == [
        *("overview.anna", "incident.cpu.2024-03-16T0705", "anna.2024-03-16", "2024-03-16T0705"),
        *("t-7", "cote-d-ivoire", "東京", "a", "a~2", "a-2", "series", "page-index~"),
    ]


def test_users_text_stays_text_and_never_enters_the_script():
    exhibits = [*(kind(name=MARKUP) for kind in made_up.KINDS)]
    exhibits += [made_up.metric(day, MARKUP, severity="alert") for day in range(1, 15)]
    root = read(exhibits, title=MARKUP)
    assert not root.all("u") and root.one("h1").text == root.one("title").text == MARKUP[:-1]
    assert root.one("script").text == read([bare(), bare()]).one("script").text
    assert "\u202e" not in pages.page(exhibits, title=MARKUP, lang="en")


def test_a_french_page_has_no_english_word_of_its_own():
    def words_in(texts):
        return set(re.findall(r"\w+", re.sub(r"\{\w+\}", "", " ".join(texts)).lower()))

    def words_of(lang):
        books = (stock_phrases(book, lang) for book in ("charts", "pages"))
        texts = (one for book in books for variants in book.values() for one in variants)
        return {word for word in words_in(texts) if len(word) > 3}

    def wordless(exhibit):
        sentences = [dataclasses.replace(one, text="…") for one in exhibit.body[0]]
        return dataclasses.replace(exhibit, title="…", body=[sentences], lang="fr")

    days = [made_up.metric(day, severity="alert") for day in range(1, 15)]
    root = read([wordless(one) for one in (*(kind() for kind in made_up.KINDS), *days)], "fr")
    spoken = ("title", "aria-label", "abbr", "data-template")
    nodes = root.one("main").all()
    said = [one for node in nodes for one in node.children if isinstance(one, str)]
    said += [node.attributes.get(name, "") for node in nodes for name in spoken]
    english = (words_of("en") - words_of("fr") - {"wait"}) | {"march", "monday", "am", "pm"}
    assert english & words_in(said) == set()
    assert root.one("html").attributes["lang"] == "fr" and "mars 2024" in said


def test_a_page_that_would_be_too_large_draws_the_gravest_and_tells_all(monkeypatch):
    days = [
        made_up.metric(day, surprise=day, severity="note" if day == 0 else None)
        for day in range(40)
    ]
    monkeypatch.setattr(pages, "FEWEST_DRAWN", 2)
    monkeypatch.setattr(pages, "MOST_BYTES", 80_000)
    articles = read(days).all("article")
    drawn = [n for n, article in enumerate(articles) if article.all("svg")]
    assert 2 < len(drawn) < 40 and drawn == [0, *range(41 - len(drawn), 40)]
    assert all(bool(one.all("svg")) != bool(one.all(".undrawn")) for one in articles)
    assert len(pages.page(days, title="", lang="en").encode()) < 88_000


def test_a_shared_date_of_the_calendar_leads_to_its_gravest_case():
    first = datetime.datetime(2024, 2, 1, 9)
    cases = [
        bare("case", subject=f"c{n}", start=first + datetime.timedelta(n // 2), surprise=n % 2)
        for n in range(40)
    ]
    cases[4] = dataclasses.replace(cases[4], severity="alert")
    root = read(cases)
    cells = [
        (link.text, link.attributes["href"], link.classes) for link in root.one("table").all("a")
    ]
    assert cells[1:3] == [("2", "#c3", []), ("3", "#c4", ["alert"])] and len(cells) == 20
    assert root.one("header").one("p").text.startswith("40 cases (1 with an alert)")


def test_a_page_of_one_result_or_none_has_no_index():
    for exhibits in ([], [made_up.series()]):
        root = read(exhibits)
        assert not root.all("nav") and len(root.all("svg")) == len(exhibits)


def test_the_manuals_example_runs():
    manual = Path(__file__).parents[3] / "docs" / "pages.md"
    result = doctest.testfile(str(manual), module_relative=False, encoding="utf-8")
    assert result.attempted and not result.failed


def test_the_most_serious_come_first_and_tell_each_trouble_once():
    def listed(exhibits):
        return [one.attributes["href"] for one in read(exhibits).all("section")[0].all("a")]

    first, second = (made_up.metric(day, severity="note") for day in (0, 1))
    again = dataclasses.replace(second, body=first.body)
    assert listed([made_up.person(severity="note"), first, again]) == ["#cpu.2024-03-01"]
    assert listed([made_up.person(severity="alert"), first, second])[0] == "#overview"
