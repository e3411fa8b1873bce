"""Reads whole texts back with regular expressions, and compares them with their logs."""

import functools
import re
from collections import Counter
from datetime import datetime, timedelta

import numpy as np
import pytest

import narrative
from narrative.domains import load_domain

LABELS = {
    "adl": ["Breakfast", "Snack", "Toileting", "Grooming", "Leaving", "Showering", "Sleeping"],
    "services": ["Deploy", "Alert", "Backup", "Restart", "Outage", "Ticket closed", "odd one"],
    None: ["alpha", "de le", '<b>&"', "a apple", "{time}", "x, y.", "Ünï"],
}
TIME = {"en": r"\d+:\d\d [AP]M", "fr": r"\d+\sh\s\d\d"}
FULL_HOUR = {"en": r"\d+ [AP]M", "fr": r"\d+\sh\b"}
FORWARD = {"en": "then|afterwards|later", "fr": "puis|ensuite|par la suite|plus tard"}
BACKWARD = {"en": "earlier|before that", "fr": "plus tôt|auparavant"}
NUMBER_WORDS = {"once": "1", "twice": "2", "une fois": "1", "deux fois": "2"}
CAUSES = r"\b(because|so that|therefore|thus|due to|caused?|led to|parce|donc|à cause|car)\b"


def random_log(seed, labels):
    """A loose routine, with omissions, strays, overlaps, ties and unknown ends."""
    rng = np.random.default_rng(seed)
    hours = rng.uniform(1, 21, len(labels))
    events = []
    for day in range(15):
        kept = [(hour, i) for i, hour in enumerate(hours) if rng.random() < 0.9]
        strays = [(rng.uniform(1, 21), rng.integers(len(labels))) for _ in range(rng.poisson(3))]
        sequels = [(hour + 0.4, (i + 1) % len(labels)) for hour, i in strays if rng.random() < 0.8]
        for hour, label in [*kept, *strays, *sequels, *strays[:1] * rng.integers(3)]:
            minute = round(60 * hour + rng.choice([0, 1, 20]) * rng.uniform(-1, 1))
            start = datetime(2024, 2, 20) + timedelta(days=day, minutes=minute)
            end = start + timedelta(minutes=min(int(rng.lognormal(2, 1)), 120))
            events.append((start, labels[label], end if rng.random() < 0.9 else None))
    starts, names, ends = zip(*events, strict=True)
    return narrative.EventLog.from_events(starts, names, ends=ends)


@functools.cache
def told(seed, domain, preset):
    """Each day's story, with its text in each language."""
    log, knowledge = random_log(seed, LABELS[domain]), load_domain(domain)
    threshold = 0.4 if seed % 2 else None  # a high one tells more, with more links
    options = {"preset": preset, "period": "day", "threshold": threshold, "seed": seed}
    days = [narrative.narrate(log, domain=knowledge, lang=lang, **options) for lang in TIME]
    return log, [
        (own[0], {one.lang: " ".join(one.paragraphs) for one in own})
        for own in zip(*days, strict=True)
    ]


def minutes(time):
    hour, minute = map(int, re.findall(r"\d+", time))
    return 60 * (hour % 12 + 12 * ("PM" in time) if time.endswith("M") else hour) + minute


def figures(text, lang):
    times = [minutes(time) for time in re.findall(TIME[lang], text)]
    rest = re.sub(FULL_HOUR[lang], "", re.sub(TIME[lang], "", text))
    for word, digits in NUMBER_WORDS.items():
        rest = rest.replace(word, digits)
    return times, Counter(n.replace(",", ".") for n in re.findall(r"\d+(?:[.,]\d+)?", rest))


CASES = [(s, d, p) for s in range(4) for d in LABELS for p in (None, "paper")]


@pytest.fixture(params=CASES, ids=str)
def case(request):
    return told(*request.param)


def test_every_time_is_in_the_log(case):
    log, days = case
    for story, texts in days:
        moments = np.concatenate([log.starts, log.ends]).tolist()
        moments = [
            m for m in moments if m and (m.date() == story.start.date() or story.details["gaps"])
        ]
        known = {60 * moment.hour + moment.minute for moment in moments}
        assert set(figures(texts["en"], "en")[0]) <= known, texts["en"]


def test_both_languages_give_the_same_times_and_figures(case):
    for _, texts in case[1]:
        assert figures(texts["en"], "en") == figures(texts["fr"], "fr"), texts


@pytest.mark.parametrize("lang", TIME)
def test_then_and_earlier_agree_with_the_times_around_them(lang):
    checked = 0
    for paper, texts in ((case[2], day[1]) for case in CASES for day in told(*case)[1]):
        pattern = rf"(?i)\b({FORWARD[lang]})\b|\b({BACKWARD[lang]})\b|({TIME[lang]})|\. "
        last, direction = None, 0
        for forward, backward, time in re.findall(pattern, texts[lang]):
            # The paper's texts leave some times out, so only "then" can be checked there.
            if time and last is not None and (direction > 0 or (direction and not paper)):
                assert direction * (minutes(time) - last) > 0, texts[lang]
                checked += 1
            last = minutes(time) if time else last
            direction = bool(forward) - bool(backward)
    assert checked > 100


def test_texts_are_well_formed_and_claim_no_cause(case):
    for _, texts in case[1]:
        for text in texts.values():
            own = re.sub(r"“.*?”|«.*?»", "Label", text)
            assert re.fullmatch(r"[A-ZÀÉ].*\.", own), text
            assert not re.search(r"[{}]|  | [,.)]|,[,.]|\( |\. [a-zàé]|\b(\w+) \1\b", own), text
            assert not re.search(r"\b(de les?|à les?|(de|le|la|ne|se|que) [aeiouéà])\b", own), text
            assert not re.search(CAUSES, own), text


@pytest.mark.parametrize("preset", [None, "paper"])
def test_every_fact_is_named_and_no_other_label(preset):
    for story, texts in told(0, None, preset)[1]:
        labels = {fact.label for fact in story.facts}
        assert set(re.findall("“(.*?)”", texts["en"])) == labels
        assert set(re.findall(r"«\s(.*?)\s»", texts["fr"])) == labels


def test_figure_7(shared_data):
    log = narrative.read_log(shared_data / "adl" / "OrdonezB_ADLs.txt")
    options = {"domain": "adl", "preset": "paper", "day": "2012-11-24"}
    (english,) = narrative.narrate(log, name="OrdonezB", pronouns="he", **options)
    assert english.paragraphs == (
        "OrdonezB got up at 10:02 AM and then he ate his breakfast. At 10:17 AM, as usual, he went "
        "to the toilet but then he unexpectedly spent about 1 hour in the living room instead of "
        "grooming.",
        "Besides going to the toilet at 10:17 AM, he took a shower at 11:30 AM. Also, at 12:01 PM, "
        "he went to the toilet. Besides his 10:04 AM breakfast, he had a snack at 12:09 PM.",
        "At 2:36 PM, he went out for about 1 hour.",
        "In addition to his 12:09 PM snack, he had a snack at 11:21 PM.",
        "At 1:50 AM, as usual, he went to bed.",
    )
    variants = set()
    for seed in range(5):
        (french,) = narrative.narrate(log, lang="fr", seed=seed, **options)
        text = " ".join(french.paragraphs).replace("\u00a0", " ")
        variants.add(text)
        assert figures(text, "fr") == figures(" ".join(english.paragraphs), "en")
        for words in (
            "La personne s'est levée à 10 h 02, puis elle a pris son petit-déjeuner.",
            "au lieu de faire sa toilette",
            "En plus d'être allée aux toilettes à 10 h 17",
            "son petit-déjeuner de 10 h 04",
            "sa collation de 12 h 09",
        ):
            assert words in text
    assert len(variants) > 1


@pytest.mark.parametrize(
    ("domain", "file"),
    [
        ("adl", "adl/OrdonezA_ADLs.txt"),
        ("adl", "adl/OrdonezB_ADLs.txt"),
        ("adl", "events/kasteren_houseC_activities.csv"),
    ],
)
def test_a_bundled_domain_words_every_label_of_a_real_log(shared_data, domain, file):
    labels = narrative.read_log(shared_data / file).label_names
    known = load_domain(domain)
    assert all(known.wording(label, lang) for label in labels for lang in TIME)
    assert len({known.canonical(label) for label in labels}) == len(labels)
