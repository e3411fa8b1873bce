"""The page in a real browser: Chromium from PATH, driven by Playwright, on local files."""

import dataclasses
import io
import re

import numpy as np
import pypdf
import pytest
from axe_playwright_python.sync_playwright import Axe
from matplotlib import cbook
from playwright.sync_api import expect, sync_playwright

import narrative
from narrative.examples import SIMULATED_HOUSEHOLD
from narrative.reading import read_series
from narrative.showing.charts import Curves, Line
from narrative.writing.sentences import Mark, Sentence
from tests.narrative_tests.drawing import made_up
from tests.narrative_tests.drawing.reading_back import number
from tests.system.browser import chromium
from truce_jax import Captioner, check, compare
from truce_jax.reports.page import page

MARKUP = "</script><img src=x onerror=\"document.title='run'\">"
COUNTRIES = ("Nigeria", "Niger", "Côte d’Ivoire", MARKUP, "Zimbabwe")
GRAVE = {3: {"severity": "note", "surprise": 9.0}, 11: {"severity": "alert", "surprise": 2.0}}


# The pairs of labels that overlap, and the labels that are off the screen or hidden while lit.
FAULTS = """figures => figures.flatMap(figure => {
    const style = one => getComputedStyle(one);
    const all = [...figure.querySelectorAll(".ticks i, .names i, .plot b > span, .lane span")];
    const shown = all.filter(one => one.checkVisibility({opacityProperty: true}));
    const boxes = shown.map(one => one.getBoundingClientRect());
    const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 0.5
        && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 0.5;
    return [
        ...shown.flatMap((one, n) => shown.slice(0, n).filter((_, m) => meet(boxes[n], boxes[m]))
            .map(other => [one, other])),
        ...shown.filter((_, n) => boxes[n].left < 0 || boxes[n].right > innerWidth).map(x => [x]),
        ...all.filter(one => style(one).getPropertyValue("--lit") == 1 && !shown.includes(one))
            .map(one => [one]),
    ].map(fault => fault.map(one => one.textContent));
})"""


def crowded(seed):
    """More figures in one corner than there is room for."""
    rng = np.random.default_rng(seed)
    x, y = np.arange(200.0), 1e6 + 1e4 * rng.normal(size=200).cumsum()
    rows = 60 * seed + rng.permutation(20).reshape(4, 5)
    told = (Sentence("Text.", tuple(Mark(x[n], y[n], f"{y[n]:,.0f}") for n in own)) for own in rows)
    return made_up.exhibit("series", f"s{seed}", Curves(lines=[Line(x, y)]), *told)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield chromium(playwright)


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    days = [made_up.metric(day, **GRAVE.get(day, {})) for day in range(14)]
    countries = [made_up.series(name, seed, points=400) for seed, name in enumerate(COUNTRIES)]
    others = [made_up.person(), made_up.process(), made_up.server(), made_up.case()]
    names = ("\u202eevil", "שלום")
    log = narrative.read_log(SIMULATED_HOUSEHOLD)
    stocks = read_series(cbook.get_sample_data("Stocks.csv", asfileobj=False))
    draft = "MSFT rose from 2015 to 2021. " * 20 + "AAPL fell between 2010 and 2020."
    contents = {
        "home": [*narrative.overview(log, domain="adl"), *narrative.narrate(log, domain="adl")],
        "french": narrative.narrate(log, domain="adl", lang="fr", most_unusual=3),
        "stocks": [compare(stocks), *Captioner.load().caption(stocks)],
        "check": [check(stocks, draft)],
        "crowded": [crowded(seed) for seed in range(4)],
        "cases": [
            dataclasses.replace(made_up.case(), title=f"Case {name}", subject=name)
            for name in ("BA", "AB", "A", "AA")
        ],
        "days": days,
        "countries": [made_up.table(), *countries],
        "kinds": [made_up.table(), *others, countries[0], *days],
        "directions": [made_up.series(name, points=50) for name in names],
    }
    folder = tmp_path_factory.mktemp("pages")
    for name, exhibits in contents.items():
        (folder / f"{name}.html").write_text(page(exhibits, title=name, lang="en"), "utf-8")
    return folder


@pytest.fixture
def visit(browser, pages):
    """Opens a page, and afterwards checks that it raised no error and fetched nothing."""
    tabs, problems = [], []

    def opened(name, address="", width=1280, height=800, **options):
        tab = browser.new_page(viewport={"width": width, "height": height}, **options)
        tabs.append(tab)
        uri = (pages / f"{name}.html").as_uri()
        tab.on("pageerror", problems.append)
        tab.on("console", lambda message: message.type == "error" and problems.append(message))
        tab.on("request", lambda request: request.url.startswith(uri) or problems.append(request))
        tab.goto(uri + address)
        return tab

    yield opened
    for tab in tabs:
        tab.close()
    assert problems == []


def titles(tab, within="#page-details article"):
    return tab.locator(f"{within}:visible").locator("a").all_text_contents()


def boxes(locator):
    return locator.evaluate_all("all => all.map(one => one.getBoundingClientRect().toJSON())")


def bright_marks(article):
    return article.locator(".mark").evaluate_all(
        "all => all.filter(one => getComputedStyle(one).opacity == 1)"
        ".map(one => one.firstChild.firstChild.data)"
    )


def draw_everything(tab):
    """Articles out of sight are otherwise not laid out."""
    tab.add_style_tag(content="article { content-visibility: visible !important }")


@pytest.mark.parametrize("width", [1280, 320])
def test_the_first_screen_gives_the_answer(visit, width):
    expect(visit("countries", width=width).locator("#comparison .plot")).to_be_in_viewport(ratio=1)
    gravest = visit("days", width=width).locator("#page-gravest li")
    assert gravest.locator("a").all_text_contents() == ["12 March 2024", "4 March 2024"]
    expect(gravest.last).to_be_in_viewport(ratio=1)


def test_search_finds_titles_and_sentences_whatever_their_case_and_accents(visit):
    tab = visit("countries")
    quoted = made_up.series(seed=4, points=400).body[0][1].text
    for typed, found in [
        ("zimb", ["Zimbabwe"]),
        ("COTE D'IV", ["Côte d’Ivoire"]),
        (quoted, ["Zimbabwe"]),
        ("<img src", [MARKUP]),
        ("(.*", []),
    ]:
        tab.get_by_label("Search").fill(typed)
        assert titles(tab) == titles(tab, "nav li") == found
        expect(tab.locator("output")).to_have_text(f"Found: {len(found)} of 6")
    tab.get_by_label("Search").fill("")
    assert titles(tab) == list(COUNTRIES) and tab.title() == "countries"
    assert tab.locator("img").count() == 0


def test_the_order_by_severity_puts_alerts_before_more_surprising_notes(visit):
    tab = visit("days")
    given = titles(tab)
    tab.get_by_label("Order").select_option("severity")
    assert titles(tab, "nav li")[:3] == ["12 March 2024", "4 March 2024", "1 March 2024"]
    assert titles(tab)[:3] == ["cpu, 2024-03-12", "cpu, 2024-03-04", "cpu, 2024-03-01"]
    tab.get_by_label("Order").select_option("given")
    assert titles(tab) == given


@pytest.mark.parametrize("scripts", [True, False])
def test_links_and_shared_addresses_lead_to_their_result(visit, scripts):
    tab = visit("days", "#cpu.2024-03-09", java_script_enabled=scripts)
    expect(tab.locator(":target h3")).to_have_text("cpu, 2024-03-09")
    expect(tab.locator(":target .plot")).to_be_in_viewport(ratio=1)
    assert tab.get_by_label("Search").is_visible() == scripts
    for link, day in (("nav li:last-child a", "14"), ("td a.alert", "12")):
        tab.locator(link).click()
        assert tab.url.endswith(f"#cpu.2024-03-{day}")
        expect(tab.locator(":target .plot")).to_be_in_viewport(ratio=1)


def test_an_address_leads_to_a_result_that_a_search_has_hidden(visit):
    tab = visit("countries")
    tab.get_by_label("Search").fill("Niger")
    tab.evaluate("location.hash = 'zimbabwe'")
    expect(tab.locator("#zimbabwe .plot")).to_be_in_viewport()


def test_pointing_at_a_sentence_lights_its_evidence_even_without_scripts(visit):
    article = visit("countries", "#zimbabwe", java_script_enabled=False).locator("#zimbabwe")
    assert len(bright_marks(article)) == 4
    for n, sentence in enumerate(made_up.series(seed=4, points=400).body[0]):
        article.locator(".s").nth(n).hover()
        assert bright_marks(article) == [mark.label for mark in sentence.marks[:2]]


def test_the_keyboard_alone_finds_a_result_and_lights_its_evidence(visit):
    tab = visit("countries")
    tab.keyboard.press("/")
    tab.keyboard.type("niger")
    tab.keyboard.press("Enter")
    assert tab.url.endswith("#niger") and titles(tab) == ["Niger"]
    for _ in ("its title", "its first sentence", "its second"):
        tab.keyboard.press("Tab")
    second = made_up.series(seed=1, points=400).body[0][1]
    expect(tab.locator(":focus")).to_have_text(second.text)
    assert bright_marks(tab.locator("#niger")) == [mark.label for mark in second.marks[:2]]
    for key in ("/", "Tab", "Tab", "Enter", "Tab"):  # search, order, "Skip the index"
        tab.keyboard.press(key)
    expect(tab.locator("#page-details :focus")).to_have_text("Niger")


@pytest.mark.parametrize("width", [1280, 320])
def test_each_mark_stands_on_screen_where_the_axes_put_its_value_and_time(visit, width):
    article = visit("days", "#cpu.2024-03-05", width).locator(":target")
    (chart,) = made_up.metric(4).charts()
    ticks = article.locator(".names i")
    low, *_, high = zip(map(number, ticks.all_text_contents()), boxes(ticks), strict=True)
    per_unit = (high[1]["y"] - low[1]["y"]) / (high[0] - low[0])
    midnight, *_, next_midnight = (
        box["x"] + box["width"] / 2 for box in boxes(article.locator(".ticks i"))
    )
    (mark,), peak = boxes(article.locator(".mark")), chart.lines[0].y
    assert mark["x"] == pytest.approx(
        midnight + (next_midnight - midnight) * peak.argmax() / 48, abs=1
    )
    middle = low[1]["y"] + low[1]["height"] / 2
    assert mark["y"] == pytest.approx(middle + per_unit * (peak.max() - low[0]), abs=1)


@pytest.mark.parametrize("width", [320, 600, 1280])
@pytest.mark.parametrize("name", ["kinds", "stocks", "french", "crowded"])
def test_nothing_scrolls_sideways_and_no_labels_overlap_whichever_sentence_is_lit(
    visit, name, width
):
    tab = visit(name, width=width)
    draw_everything(tab)
    assert tab.evaluate("document.documentElement.scrollWidth") == width
    assert tab.locator("figure").evaluate_all(FAULTS) == []
    lit = tab.locator(".s").evaluate_all(
        f"""all => all.map(one => {{
            one.focus();
            return ({FAULTS})([...one.closest(".body").querySelectorAll("figure")]);
        }})"""
    )
    assert len(lit) > 5 and not any(lit), [faults for faults in lit if faults]


def test_the_worrying_day_is_on_a_phones_first_screen_with_its_link(visit):
    tab = visit("home", width=390, height=720)
    first = tab.locator("#page-gravest li").first
    expect(first).to_be_in_viewport(ratio=1)
    expect(first).to_contain_text("Alert: the person got up")
    first.locator("a").click()
    expect(tab.locator(":target h3")).to_have_text("Wednesday 20 March 2024 alert")


def test_a_checks_first_screen_links_to_its_error(visit):
    tab = visit("check", width=390, height=720)
    link = tab.get_by_role("link", name="AAPL fell")
    expect(link).to_be_in_viewport(ratio=1)
    link.click()
    expect(tab.locator(".contradicted")).to_be_in_viewport(ratio=1)


def is_uncovered(locator):
    """Whether the top and the foot of each are on the screen, with nothing over them."""
    return locator.evaluate_all(
        """all => all.length > 0 && all.every(one => [...one.getClientRects()].every(box =>
            [box.top + 3, box.bottom - 3].every(y =>
                one.contains(document.elementFromPoint(box.x + box.width / 2, y)))))"""
    )


@pytest.mark.parametrize("by", ["keyboard", "pointer"])
def test_a_phone_shows_each_lit_sentence_together_with_its_figures(visit, by):
    tab = visit("stocks", "#ibm", width=320, height=568)
    tab.locator("#ibm h3 a").focus()
    for n, sentence in enumerate(tab.locator("#ibm .s").all(), 1):
        if by == "keyboard":
            tab.keyboard.press("Tab")
        else:
            tab.mouse.click(8, 8)  # A tap elsewhere lets the last chart go.
            sentence.evaluate("one => one.scrollIntoView(false)")
            sentence.click()
        labels = tab.locator(f"#ibm b.e{n} > span")
        expect(sentence).to_be_focused()
        assert is_uncovered(sentence) and is_uncovered(labels)
    assert "141.9" in labels.all_inner_texts()


def search(tab, typed):
    tab.keyboard.press("/")
    tab.keyboard.type(typed)
    tab.keyboard.press("Enter")


def test_search_takes_whole_words_and_the_exact_name_first(visit):
    tab = visit("home")
    for typed, address, found in [
        ("20 March", "#2024-03-20", ["20 March 2024"]),
        ("4 march", "#2024-03-04", ["4 March 2024", "Overview from 4 March 2024 to 1 April 2024"]),
        ("march 7", "#2024-03-07", ["7 March 2024"]),
    ]:
        search(tab, typed)  # Each replaces the last.
        expect(tab).to_have_url(re.compile(f"{address}$"))
        assert titles(tab, "nav li") == found
    tab = visit("cases")
    search(tab, "case A")
    expect(tab.locator(":target h3")).to_have_text("Case A")
    assert titles(tab) == ["Case A"]


@pytest.mark.parametrize("width", [1280, 390])
def test_reloading_and_going_back_return_to_the_same_place(visit, width):
    def is_at(address, top, typed):
        expect(tab.get_by_label("Search")).to_have_value(typed)
        tab.evaluate("new Promise(done => setTimeout(done, 200))")  # Anything that moves it has.
        assert tab.url.endswith(address)
        assert boxes(tab.locator(":target"))[0]["top"] == pytest.approx(top, abs=2)

    tab = visit("home", "#2024-03-25", width=width, height=500)
    tab.evaluate("scrollBy(0, 120)")
    is_at("#2024-03-25", -120, "")
    search(tab, "20 March")
    expect(tab.locator(":target h3")).to_contain_text("20 March")
    top = boxes(tab.locator(":target"))[0]["top"]
    assert 0 <= round(top) < 250
    tab.reload()
    is_at("#2024-03-20", top, "20 March")
    tab.evaluate("history.back()")
    is_at("#2024-03-25", -120, "")
    tab.reload()
    is_at("#2024-03-25", -120, "")
    tab.evaluate("history.forward()")
    is_at("#2024-03-20", top, "20 March")


def test_a_name_in_a_comparison_leads_to_its_series(visit):
    tab = visit("stocks", width=390)
    tab.locator("#comparison").get_by_role("link", name="^IXIC").click()
    expect(tab.locator("#ixic h3")).to_be_in_viewport()


@pytest.mark.parametrize(("theme", "width"), [("light", 1280), ("dark", 1280), ("light", 320)])
def test_axe_finds_nothing_serious(visit, theme, width):
    tab = visit("kinds", width=width, color_scheme=theme)
    draw_everything(tab)
    tab.evaluate("document.querySelectorAll('[id^=cpu]').forEach((one, n) => one.hidden = n > 3)")
    paper = tab.evaluate("getComputedStyle(document.documentElement).backgroundColor")
    assert (paper == "rgb(255, 255, 255)") == (theme == "light")
    violations = Axe().run(tab).response["violations"]
    assert [one for one in violations if one["impact"] in ("serious", "critical")] == []


def test_print_keeps_each_text_with_its_plot_on_a4(visit):
    tab = visit("kinds", color_scheme="dark")
    # Links leave their places in a PDF, so one at each end of an article shows its pages.
    count = tab.locator("article").evaluate_all(
        """all => all.map((one, n) => {
            for (const end of [one.querySelector("h3"), one.querySelector("figcaption")])
                end.insertAdjacentHTML("beforeend", `<a href="file:///article/${n}">.</a>`);
        }).length"""
    )
    sheets = pypdf.PdfReader(io.BytesIO(tab.pdf(prefer_css_page_size=True))).pages
    assert [round(side) for side in sheets[0].mediabox[2:]] == [595, 842]
    links = [
        (link["/A"]["/URI"], number)
        for number, sheet in enumerate(sheets)
        for link in sheet.get("/Annots", [])
        if "/A" in link
    ]
    assert len(links) == 2 * count and len(set(links)) == count and len(sheets) > 5
    assert "Index" not in "".join(sheet.extract_text() for sheet in sheets[:4])


def test_labels_cannot_reorder_the_text_around_them(visit):
    tab = visit("directions")
    places = tab.locator(".s1").evaluate_all(
        """all => all.map(one => [...one.lastChild.data].map((_, n) => {
            const letter = new Range();
            letter.setStart(one.lastChild, n);
            letter.setEnd(one.lastChild, n + 1);
            const box = letter.getBoundingClientRect();
            return [box.y, box.x];
        }))"""
    )
    assert len(places) == 2 and all(letters == sorted(letters) for letters in places)
