import numpy as np
import pytest

from narrative.errors import InputError
from truce_jax.data.corpus import Example
from truce_jax.evaluation.predictions import read_predictions, write_predictions

SPLIT = [Example(id=name, series=np.float32([0.1, 2]), captions=()) for name in "ab"]
A, B = '{"id": "a", "caption": "x"}', '{"id": "b", "caption": "y"}'


def test_round_trip(tmp_path):
    path = tmp_path / "p.jsonl"
    write_predictions(path, SPLIT, ["à\u2028la fin", ""])
    assert [(row.id, row.series.tolist(), row.captions[0]) for row in read_predictions(path)] == [
        ("a", [0.1, 2], "à\u2028la fin"),
        ("b", [0.1, 2], ""),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_lines_come_back_in_the_splits_order(tmp_path, encoding):
    path = tmp_path / "p.jsonl"
    path.write_bytes(f"{B}\r\n\r\n{A}".encode(encoding))
    assert [row.captions[0] for row in read_predictions(path, SPLIT)] == ["x", "y"]


@pytest.mark.parametrize(
    ("text", "split", "message"),
    [
        ("", None, "is empty"),
        (f"{A}\n[1]", SPLIT, "line 2: this is not an object"),
        (A, SPLIT, "no caption for 1 of the split's 2 series, such as 'b'"),
        (f"{A}\n{A}", SPLIT, "line 2: the id 'a' is used twice"),
        ('{"id": "c", "caption": ""}', SPLIT, "no series with the id 'c'"),
        ('{"id": "a", "series": [1, 2], "caption": ""}', SPLIT, "not the split's series"),
        ('{"id": "a", "caption": ["x"]}', SPLIT, '"caption" is missing or is not text'),
        (A, None, "name their data set with --data"),
        ('{"series": [1, "2"], "caption": ""}', None, "at least two numbers"),
        ('{"series": [1, 2, Infinity], "caption": ""}', None, "at least two numbers"),
    ],
)
def test_refuses(tmp_path, text, split, message):
    path = tmp_path / "p.jsonl"
    path.write_text(text)
    with pytest.raises(InputError, match=message):
        read_predictions(path, split)
