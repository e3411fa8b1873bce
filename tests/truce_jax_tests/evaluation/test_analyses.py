import types

import numpy as np
import pytest

from truce_jax.data.corpus import Example
from truce_jax.evaluation.analyses import composition, coverage_and_correctness
from truce_jax.evaluation.classes import class_accuracy, names_class
from truce_jax.evaluation.judge import Panel
from truce_jax.evaluation.tables import markdown_table
from truce_jax.evaluation.words import frequent_words, words_by_module


@pytest.mark.parametrize(
    ("caption", "labels"),
    [
        ("rises steadily", [0]),
        ("increases at the beginning", [1]),
        ("dips in the middle", [6, 12]),
        ("peaks near the end", [10]),
        ("rises in the second half", []),
        ("rises at the start and in the middle", []),
        ("flat at the end", []),
    ],
)
def test_the_classes_that_a_caption_names(caption, labels):
    assert [label for label in range(14) if names_class(caption, label)] == labels


def test_series_without_a_class_have_no_accuracy():
    assert class_accuracy([Example(id="", series=np.zeros(2), captions=())], ["rises"]) is None


def test_composition_names_modules_by_the_training_series():
    def chosen(*pairs):  # A "series" here is the program that the stand-in's prior picks.
        return [Example(id="", series=z, captions=(), label=label) for label, z in pairs]

    # Pattern 0 is "decrease" and 1 "increase"; the locates are end, beginning and middle.
    system = types.SimpleNamespace(
        model=types.SimpleNamespace(spec=types.SimpleNamespace(patterns="pq", locates="xyz")),
        prior_programs=np.array,
        program_captions=lambda: ["", "falls at first", "", "nonsense", "", ""],
    )
    training = chosen((1, 4), (1, 4), (1, 5), (2, 5), (6, 2), (7, 0))
    assert composition(system, training, chosen((3, 3), (3, 3), (5, 1), (5, 2))) == {
        "series": 4,
        "program": 0.75,
        "caption": 0.25,
        "modules": {"p": "decrease", "q": "increase", "x": "end", "y": "beginning", "z": "middle"},
    }


def test_coverage_counts_only_references_that_are_understood():
    series = np.array([5, 5, 5, 5, 5, 5, 5, 5, 5, 20, 40, 60])
    references = ("climbs late", "flat at first", "lovely", "rises at the end and ends higher")
    samples = ["rises at the end", "rises at the end", "falls at the end", "nonsense"]
    example = Example(id="", series=series, captions=references)
    found = coverage_and_correctness([example], [samples], Panel([series]))
    assert found == pytest.approx({"coverage": 1 / 3, "true": 0.5})


def test_frequent_words_count_captions_and_skip_stop_words():
    captions = ["Rises, rises at the end", "falls at the END.", "rises", "flat at the end"]
    assert frequent_words(captions, 3) == [("end", 3), ("rises", 2), ("falls", 1)]


def test_words_go_to_the_module_that_they_tell_apart():
    captions = ["line rises early", "line rises late", "line falls early", "line falls late"]
    words = words_by_module(captions, range(4), patterns=["p", "q", "unused"], locates="xy")
    assert words == {"p": ["rises"], "q": ["falls"], "unused": [], "x": ["early"], "y": ["late"]}


def test_tables_keep_text_as_text():
    row = markdown_table(["Name"], [["a|b <i>\n*x* _y_ seed_0"]]).splitlines()[2]
    assert row == r"| a\|b \<i> \*x\* \_y_ seed_0 |"
