import pytest

from truce_jax.checking.words.prose import language_of, paragraphs_of


def sentences(text, lang="en", names=()):
    return [one for paragraph in paragraphs_of(text, lang, names) for one in paragraph]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It was 1.5 in 2019. It fell! Why?", ["It was 1.5 in 2019.", "It fell!", "Why?"]),
        ("In the U.S. it rose. It fell.", ["In the U.S. it rose.", "It fell."]),
        ("It rose\r\nto 5.\r\rIt fell.", ["It rose to 5.", "It fell."]),
        ("It rose to\n120. It fell.", ["It rose to 120.", "It fell."]),
        (">50% of it was lost.", [">50% of it was lost."]),
        ("It was 2*3 in net_sales_2020.", ["It was 2*3 in net_sales_2020."]),
        ("It \x1b[31mrose\x1b[0m \u202eto 5.", ["It rose to 5."]),
        ("<b>It rose.</b>", ["<b>It rose.</b>"]),
        ("    It rose to 5.", ["It rose to 5."]),
    ],
)
def test_plain_text(text, expected):
    assert sentences(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("## Up 5% ##\nIt *rose* by __5%__ to `6`.", ["Up 5%", "It rose by 5% to 6."]),
        ("Title\n=====\nIt rose.\n\n***", ["Title", "It rose."]),
        ("- It rose\n  to 5\n- [x] It fell\n\n    2. Twice", ["It rose to 5", "It fell", "Twice"]),
        ("1. One\n2. Two", ["One", "Two"]),
        ("> It rose\n> > to 5.", ["It rose to 5."]),
        ('[It](http://a.b/c_(1) "2") rose [to 5][3].\n\n[3]: http://a.b', ["It rose to 5."]),
        ("It rose ~~10%~~ 20%.[^1]\n\n[^1]: It fell.", ["It rose 20%.", "It fell."]),
        ("It rose \\*5\\* to 6&nbsp;%.", ["It rose *5* to 6\xa0%."]),
        ("A.\n````md\n```\nIt fell.\n```\n````\nB", ["A.", "B"]),
        ("```x``` rose.\n\nIt fell.", ["x rose.", "It fell."]),
        ("It rose.\n\n    x = 5\n    y = 6\n\nIt fell.", ["It rose.", "It fell."]),
        ("---\nyear: 2019\n---\nIt rose. <!-- It\nfell. -->", ["It rose."]),
        ("| Year | Tea | Milk |\n|--|--:|--|\n| 2019 | **5** | |\n\nUp", ["Tea, 2019: 5", "Up"]),
        ("Drink | 2019\n--- | ---\nTea | 5", ["2019, Tea: 5"]),
    ],
)
def test_markdown(text, expected):
    assert sentences(text) == expected


def test_no_sentence_ends_inside_a_name():
    assert len(sentences("Congo, Dem. Rep rose.", names=["Congo, Dem. Rep"])) == 1


def test_french_quotation_marks_stay_with_their_sentence():
    assert sentences("« Elle a baissé. » Ensuite !", "fr") == ["« Elle a baissé. »", "Ensuite !"]


def test_code_does_not_decide_the_language():
    code = "```\n" + "for the value in the series if it was\n" * 20 + "```\n"
    assert language_of(code + "Les ventes ont augmenté de 5 % en 2019.") == "fr"
    assert language_of("Sales rose by 5% in 2019.") == language_of("") == "en"
