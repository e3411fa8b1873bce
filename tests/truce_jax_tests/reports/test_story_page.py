import collections
import html.parser
import re
import types

import numpy as np
import pytest

import narrative
from narrative.domains import load_domain
from narrative.examples import SIMULATED_HOUSEHOLD
from tests.truce_jax_tests.captioning.metrics.made_up import office, series
from truce_jax.captioning.metrics import narrate_metrics
from truce_jax.reports import story_page
from truce_jax.reports.story_calendar import Calendar
from truce_jax.reports.story_curves import metric_panels
from truce_jax.reports.story_timelines import log_panels

MARKUP = '<b onclick="x">&"'


class Page(html.parser.HTMLParser):
    """Checks, as it reads, that tags nest and that the page needs nothing else."""

    def __init__(self, panels, lang="en"):
        super().__init__()
        self.tags, self.text, self._open = collections.defaultdict(list), "", []
        self.source = story_page.page(panels, MARKUP, lang)
        self.feed(self.source)
        assert not self._open and not {"script", "link", "img"} & set(self.tags)
        assert "url(" not in self.source and not re.search(r"\bnan\b", self.source)
        ids = [tag["id"] for tag in self.having("id")]
        assert len(ids) == len(set(ids))
        assert {link["href"] for link in self.tags["a"]} <= {f"#{name}" for name in ids}
        assert all(figure["aria-label"] for figure in self.having("role"))
        assert not self.having("onclick") and MARKUP in self.text

    def handle_starttag(self, tag, attrs):
        self.tags[tag].append(dict(attrs))
        self._open += [tag] * (tag != "meta")

    def handle_endtag(self, tag):
        assert self._open.pop() == tag

    def handle_data(self, data):
        self.text += data

    def having(self, attribute, start=""):
        every = (tag for tags in self.tags.values() for tag in tags)
        return [tag for tag in every if attribute in tag and tag[attribute].startswith(start)]


def log_page(log, domain=None, lang="en", **options):
    stories = narrative.narrate(log, domain=domain, lang=lang, **options)
    panels = log_panels(stories, log, narrative.mine(log), load_domain(domain), lang)
    return stories, Page(panels, lang)


@pytest.mark.parametrize(("period", "lang"), [(None, "en"), ("day", "fr"), ("week", "en")])
def test_a_log_has_its_texts_a_mark_for_each_fact_and_its_worst_period_darkest(period, lang):
    stories, page = log_page(narrative.read_log(SIMULATED_HOUSEHOLD), "adl", lang, period=period)
    assert page.tags["html"] == [{"lang": lang}]
    assert all(paragraph in page.text for story in stories for paragraph in story.paragraphs)
    assert len(page.having("class", "mark")) == sum(len(story.facts) for story in stories)
    assert len(page.having("role")) == len(stories) and page.having("class", "u")
    shades = {link["href"]: link["class"] for link in page.tags["a"] if "class" in link}
    assert shades[f"#p{np.argmax([story.surprise for story in stories])}"] == "s4"
    assert [shades[f"#p{n}"] != "s0" for n in range(len(stories))] == [s.unusual for s in stories]


@pytest.mark.parametrize(
    ("surprises", "shades"), [((8.9, 8.8), [4, 4]), ((9, 5), [4, 3]), ((900, 50, 5), [4, 2, 1])]
)
def test_only_surprises_far_apart_get_shades_far_apart(surprises, shades):
    panels = [types.SimpleNamespace(surprise=surprise, unusual=True) for surprise in surprises]
    calendar = Calendar(panels, "en")
    assert [calendar.shade(n) for n in range(len(panels))] == shades


def test_many_cases_share_a_calendar_and_the_most_surprising_are_drawn(monkeypatch):
    monkeypatch.setattr(story_page, "_MOST_DRAWN", 5)
    opened = np.datetime64("2020-01-01T09:00") + np.arange(60) // 2 * np.timedelta64(30, "D")
    log = narrative.EventLog.from_events(
        [*opened, *(opened + np.timedelta64(2, "h")), opened[41] + np.timedelta64(1, "h")],
        ["open"] * 60 + ["close"] * 60 + [MARKUP],
        subjects=[f"{MARKUP}{n}" for n in (*range(60), *range(60), 41)],
    )
    stories, page = log_page(log, period="case")
    assert len(page.tags["article"]) == len(stories) == 60 and len(page.tags["figure"]) == 5
    assert len(page.having("aria-label", "Case")) == 30 and len(page.tags["details"]) == 3
    assert "<figure>" in page.source.split('<article id="p41">')[1].split("</article>")[0]
    assert page.having("class", "u2")


def test_a_spike_is_drawn_and_marked_at_its_time():
    values = office()
    values[10, 15], values[12, 3:9] = 2000, np.nan
    stories = narrate_metrics([series(values.ravel(), name=MARKUP, unit=MARKUP)])
    page = Page(metric_panels(stories, "en"))
    assert all(sentence in page.text for story in stories for sentence in story.sentences)
    lines = [path["d"] for path in page.tags["path"] if path["class"] == "line"]
    assert "L62.5 0.0" in lines[10] and [line.count("M") for line in lines[11:13]] == [1, 2]
    assert page.having("d", "M62.5 0H66.7")[0]["class"] == "told"
    assert len([path for path in page.tags["path"] if path["class"] == "median"]) == 21


@pytest.mark.parametrize("unit", ["s", "m", "D", "W", "M", "Y"])
def test_every_kind_of_period_has_its_cell(unit):
    times = (np.datetime64("1901-01-01", unit) + np.arange(300)).astype("datetime64[us]")
    stories = narrate_metrics([series(np.arange(300) % 5, times=times)], lang="fr")
    page = Page(metric_panels(stories, "fr"), "fr")
    assert len([link for link in page.tags["a"] if "class" in link]) == len(stories) > 4


def test_a_page_may_have_no_period():
    assert "Periods told: 0." in Page([]).text


@pytest.mark.parametrize("period", ["day", "week"])
def test_a_log_of_dates_alone_shows_no_clock_time(period):
    days = np.arange("2024-03-04", "2024-04-29", dtype="datetime64[D]").astype(str).tolist()
    log = narrative.read_log({"date": [*days, days[30]], "event": ["walk"] * len(days) + ["fall"]})
    routine = narrative.mine(log)
    stories = narrative.narrate(log, routine, period=period)
    page = Page(log_panels(stories, log, routine, load_domain(None), "en"))
    assert "fall" in page.text and not re.search(r"\b[AP]M\b|midnight", page.text)
