import pytest

from narrative.errors import InputError
from narrative.language import Clause, Subject, Verbatim, get_language

EN = get_language("en")
ALEX = Subject(Verbatim("Alex"), "common")


@pytest.mark.parametrize(
    "expected",
    [
        *("an 11:30 AM snack", "a 1:10 PM snack", "an 8:05 PM snack", "a 110 kg load"),
        *("an SSH login", "a USB key", "an HTTPS call", "a RAID failure", "an X-ray"),
        *("an hour", "a user", "an unusual day", "a unit", "an upgrade", "a one-off"),
    ],
)
def test_the_indefinite_article_follows_the_sound(expected):
    rest = expected.split(" ", 1)[1]
    assert EN.phrase("a", rest) == EN.phrase("an", rest) == expected


@pytest.mark.parametrize(
    ("subject", "predicate", "features", "expected"),
    [
        (ALEX, "brush {their} teeth", {"form": "present"}, "Alex brushes their teeth"),
        (EN.pronoun(ALEX), "weigh {themselves}", {"form": "present"}, "they weigh themselves"),
        (EN.pronoun(ALEX), "have lunch", {"negated": True}, "they did not have lunch"),
        (ALEX, "do the laundry", {"negated": True}, "Alex did not do the laundry"),
        (ALEX, "go out", {"adverb": "also"}, "Alex also went out"),
        (ALEX, "go out", {"form": "anterior"}, "having gone out"),
        (ALEX, "go out", {"elliptic": True}, "went out"),
        (EN.subject("the tests (pl)"), "rerun", {"passive": True}, "the tests were rerun"),
        (ALEX, "have lunch", {"form": "perfect", "negated": True}, "Alex has not had lunch"),
        (None, "dip", {"form": "present"}, "dips"),
    ],
)
def test_clauses(subject, predicate, features, expected):
    assert EN.phrase(Clause(subject, predicate, **features)) == expected


def test_users_text_keeps_its_case_and_loses_control_codes():
    assert EN.sentence(Verbatim("iPhone\x1b\n a apple"), "rose") == "iPhone a apple rose."


def test_lists():
    assert [EN.phrase(EN.listed(list("xyz"[:n]))) for n in (1, 2, 3)] == [
        "x",
        "x and y",
        "x, y and z",
    ]


def test_an_unknown_language_is_refused():
    with pytest.raises(InputError, match="en, fr"):
        get_language("de")
