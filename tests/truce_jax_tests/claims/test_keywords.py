import dataclasses
import json

import numpy as np
import pytest

from truce_jax.claims.keywords import Labeller, built_in_labeller
from truce_jax.configs import stock_paper
from truce_jax.data.text import tokenise

LABELLER = built_in_labeller()


@pytest.mark.parametrize(
    ("caption", "meaning"),
    [
        ("rises sharply near the end", ("increase", "end")),
        ("steady decline", ("decrease", None)),
        ("stays steady initially", ("flat", "beginning")),
        ("climbs from start to finish", ("increase", "throughout")),
        ("rises from the middle to the end", ("increase", None)),
        ("rises then falls at the end", (None, None)),
        ("ends much higher than it starts", ("ends_higher", "throughout")),
        ("starting point is higher than the end", ("ends_lower", "throughout")),
        ("odd in the middle", (None, "middle")),
    ],
)
def test_meaning(caption, meaning):
    assert LABELLER.meaning(caption.split()) == meaning


def test_partial_labels_allow_a_row_or_a_column_and_only_when_asked():
    def grid(labeller, caption):
        return labeller.allowed(caption.split()).reshape(-1, 4)

    assert np.argwhere(grid(LABELLER, "falls at the end")).tolist() == [[1, 2]]
    assert np.argwhere(grid(LABELLER, "falls")).tolist() == [[1, i] for i in range(4)]
    assert np.argwhere(grid(LABELLER, "in the middle")).tolist() == [[i, 1] for i in range(8)]
    assert grid(dataclasses.replace(LABELLER, partial=False, placeless=()), "falls").all()


def test_the_paper_s_keywords_label_about_its_31_percent_of_stock(shared_data):
    records = json.loads((shared_data / "truce" / "pilot16btrain.json").read_text()).values()
    labeller = Labeller.from_config(stock_paper.get_config())
    masks = [labeller.allowed(tokenise(c)) for record in records for c in record["annotations"]]
    assert np.mean([mask.sum() == 1 for mask in masks]) == pytest.approx(0.31, abs=0.05)
