"""The page in a real browser: Chromium from PATH, driven by Playwright, on local files."""

import io
import itertools

import pypdf
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.narrative_tests.drawing import made_up
from tests.narrative_tests.drawing.reading_back import number
from tests.system.browser import chromium
from truce_jax.reports.page import page

MARKUP = "</script><img src=x onerror=\"document.title='run'\">"
COUNTRIES = ("Nigeria", "Niger", "Côte d’Ivoire", MARKUP, "Zimbabwe")
GRAVE = {3: {"severity": "note", "surprise": 9.0}, 11: {"severity": "alert", "surprise": 2.0}}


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
    contents = {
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

    def opened(name, address="", width=1280, **options):
        tab = browser.new_page(viewport={"width": width, "height": 800}, **options)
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
    assert tab.url.endswith("#niger") and titles(tab) == ["Nigeria", "Niger"]
    for _ in ("its title", "its first sentence", "its second"):
        tab.keyboard.press("Tab")
    second = made_up.series(seed=1, points=400).body[0][1]
    expect(tab.locator(":focus")).to_have_text(second.text)
    assert bright_marks(tab.locator("#niger")) == [mark.label for mark in second.marks[:2]]
    for key in ("/", "Tab", "Tab", "Enter", "Tab"):  # search, order, "Skip the index"
        tab.keyboard.press(key)
    expect(tab.locator("#page-details :focus")).to_have_text("Nigeria")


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
def test_nothing_scrolls_sideways_and_no_labels_overlap(visit, width):
    tab = visit("kinds", width=width)
    draw_everything(tab)
    assert tab.evaluate("document.documentElement.scrollWidth") == width
    for figure in tab.locator("figure").all()[:7]:
        labels = boxes(figure.locator(".ticks i:visible, .plot b > span, .lane span"))
        assert all(box["left"] >= 0 and box["right"] <= width for box in labels)
        for a, b in itertools.combinations(labels, 2):
            across = min(a["right"], b["right"]) - max(a["left"], b["left"])
            assert min(across, min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])) <= 0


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
