"""Seeded nonsense about odd series gives no traceback, and work grows in step with the text."""

import json
import random
import sys

import numpy as np
import pytest

from narrative.data.series import Series
from narrative.errors import InputError
from narrative.showing.results import Results
from truce_jax import check
from truce_jax.checking import exact
from truce_jax.checking.words.lexicon import lexicon_of
from truce_jax.checking.words.prose import LONGEST_SENTENCE, MOST_CHARACTERS
from truce_jax.reports.page import page

FIGURES = "0|1|2|5|12|-3|0.5|2,5|1,234|1e308|1e-320|50%|$5|3 million|2k|4-fold|" + "9" * 400
TIMES = (
    "2019|2020|2021|1990s|0001|9999|Q1 2020|March 2020|mars 2020|31 February 2020|1 January 2020|"
    "2020-01-02|2020-01-01T05:00|13/13/2020|3 PM|25:61|2019-2021|row 2|ligne 2"
)
MARKS = (
    ".|.|,|;|(|)|?|\n\n|\n- |\n# |**|`|```|[a](b)|<b>|&|{}|\x1b[31m|\0|"
    "\u202e|\ud800|é|İ|ß|²|٣|½|שלום|😀"
)
# Random words seldom make a claim, so some sentences have the shape of one.
SHAPES = {
    "en": [
        "N W from F in T to F in T.",
        "N rose W by F W T.",
        "N W fell W to F in T, W W.",
        "N was W F W T.",
        "N peaked W T.",
        "N averaged F from T to T.",
        "N stayed W F W T.",
        "F of the series W W T.",
        "N was higher than N W T.",
    ],
    "fr": [
        "N W de F en T à F en T.",
        "N a augmenté W de F W T.",
        "N était W F W T.",
        "N est restée W F de T à T.",
    ],
}


def dated(name, values, step, resolution, **fields):
    times = np.datetime64("2019" if step in "YM" else "2020", step) + np.arange(len(values))
    values = np.array(values, float)
    return Series(
        name=name, values=values, times=times.astype("M8[us]"), resolution=resolution, **fields
    )


def yearly(name, *values, **fields):
    return dated(name, values, "Y", "year", **fields)


WAVE = 5 + 3 * np.sin(np.arange(72) * np.pi / 12)
DATA = {
    "plain": [yearly("Tea", 1, 5, 2, 12)],
    "empty": [yearly("Tea")],
    "single": [yearly("Tea", 5)],
    "zeros": [yearly("Tea", 0, 0, 0, unit="%")],
    "unknown": [yearly("Tea", np.nan, np.nan)],
    "gaps": [yearly("Tea", np.nan, -3, np.nan, 5)],
    "huge": [yearly("Tea", 1.7e308, -1.7e308, 5e-324, 1e308)],
    "undated": [Series(name="value", values=np.array([1.0, 2, 5, 2, 1]))],
    "monthly": [dated("Tea (millions)", WAVE[:36], "M", "month", unit="$")],
    "hourly": [dated("Tea", WAVE, "h", "minute")],
    "table": [yearly("Tea", 1, 5, 2), yearly("Milk", 2, 1, 0), yearly("All", 3, 6, 2)],
    "ragged": [yearly("Tea", 1, 2), yearly("Milk", np.nan), dated("Tea", WAVE, "D", "day")],
}


def phrases_in(trie, words=()):
    for word, rest in trie.items():
        yield from [" ".join(words)] if word is None else phrases_in(rest, (*words, word))


def nonsense(draw, lang, count):
    words = sorted(phrases_in(lexicon_of(lang).phrases))
    slots = {"W": words, "F": FIGURES.split("|"), "T": TIMES.split("|"), "M": MARKS.split("|")}
    slots["N"] = ["Tea", "Milk", "It" if lang == "en" else "Elle"]
    for _ in range(count):
        shape = draw.choice([*SHAPES[lang], " ".join(draw.choices("WWWWFTMN", k=12))])
        kept = (one for one in shape.split() if one != "W" or draw.random() < 0.7)
        yield " ".join(
            draw.choice(slots[one[0]]) + one[1:] if one.rstrip(".,") in slots else one
            for one in kept
        )


def show_in_every_format(told):
    for format in ("text", "markdown", "json"):
        Results([told]).shown(format)
    assert all(one.correction for one in told.sentences if one.verdict == "contradicted")


@pytest.mark.parametrize("lang", ["en", "fr"])
@pytest.mark.parametrize("name", DATA)
def test_any_text(name, lang, seed=0):
    draw = random.Random(f"{name} {lang} {seed}")
    sentences = list(nonsense(draw, lang, 120))
    for start in range(0, len(sentences), 6):
        told = check(DATA[name], " ".join(sentences[start : start + 6]), lang=lang)
        show_in_every_format(told)
        again = check(DATA[name], claims=json.dumps(told.to_lines()))
        for claim, given in zip(told.claims, again.claims, strict=True):
            assert given.verdict in (claim.verdict, "unchecked"), claim
    page([told], title="", lang=lang)


@pytest.mark.parametrize("name", DATA)
def test_any_claim(name, seed=0):
    draw = random.Random(f"{name} {seed}")
    times = ["2019", "2020", "2021", "2022", "2020-Q1", "2020-01-02", "9999", 0, 2, 4]
    numbers = [0, 1, 2, 5, 12, -3, 0.5, 1e308, 5e-324, 10**400]
    odd = [True, False, "", "Tea", "sharply", "daily", "hour", [], ["a"], {}, {"value": "about"}]
    for _ in range(200):
        kind = draw.choice(sorted(exact.OF_A_SERIES))
        claim = {"kind": kind, "series": DATA[name][0].name}
        for key in [
            *sorted(exact.fields_of(kind)),
            draw.choice(["hedges", "denied", "loose"]),
        ]:
            if draw.random() < (0.9 if key in ("start", "end", "time", "value") else 0.3):
                usual = times if key in exact.OF_A_SERIES[kind].times else numbers
                claim[key] = draw.choice(usual if draw.random() < 0.85 else odd)
        try:
            show_in_every_format(check(DATA[name], claims=claim))
        except InputError as error:
            assert str(error).startswith("Claim 1: ")


def calls_in(work):
    count = 0

    def counted(*_):
        nonlocal count
        count += 1

    sys.setprofile(counted)
    try:
        work()
    finally:
        sys.setprofile(None)
    return count


@pytest.mark.parametrize(
    ("piece", "count"),
    [
        ("Tea rose to 5 in 2020, and then fell. It was flat. ", 20),
        ("- Tea was 3 in 2021\n", 20),
        ("| a | 5 |\n|-|-|\n| 2020 | 2 |\n\n", 20),
        # These make one sentence, which stays under the longest that is read.
        ("it rose to 5 in 2020 and ", 10),
        ("from 2019 to 2020, ", 12),
        ("not about 5 (", 16),
    ],
)
def test_work_grows_in_step_with_the_text(piece, count):
    def work(count):
        return calls_in(lambda: check(DATA["plain"], piece * count, lang="en").to_lines())

    work(count)  # It fills the caches.
    assert work(8 * count) <= 9 * work(count)


def test_what_is_too_long_is_not_read():
    def refused():
        with pytest.raises(InputError, match="at most 1,000,000"):
            check(DATA["plain"], text)

    text = "It rose. " * (MOST_CHARACTERS // 8)
    assert calls_in(refused) < 2000
    (sentence,) = check(DATA["plain"], "it rose and " * LONGEST_SENTENCE).sentences
    assert sentence.reason == "long"
