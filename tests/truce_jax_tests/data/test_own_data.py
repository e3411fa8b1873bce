import json

import numpy as np
import pandas as pd
import pytest

from narrative.errors import InputError
from truce_jax.data import own_data
from truce_jax.data.own_rows import read_rows
from truce_jax.series import scaling

THREE = '{"series": [1, 2, 4], "caption": "a"}\n{"series": [4, 2, 1], "caption": "b"}\n'
THREE += '{"series": [1, 4, 1], "caption": "c"}\n'


def write(tmp_path, content):
    path = tmp_path / "mine"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def load(tmp_path, records, **options):
    path = write(tmp_path, "".join(json.dumps(record) + "\n" for record in records))
    return own_data.load(str(path), **options)


def everything(corpus):
    return corpus.train + corpus.validation + corpus.test


@pytest.mark.parametrize(
    "content",
    [
        '{"series": [1.5, null, -3, 1e3], "captions": ["rises, then", "é"]}\n\n',
        '[\n {"Series": [1.5, NaN, -3, 1000],\n  "annotations": ["rises, then", "é"]}\n]',
        'series,caption_1,caption_2,caption_3\n1.5 nan -3 1000,"rises, then",é,\n',
        'caption,series,caption\r\n"rises, then","[1.5, , -3, 1000]",é\r\n,,\r\n',
        "\ufeffMy data\n\nseries;caption;caption\n1.5,NA,-3,1000;rises, then;é\n",
        "series\tcaption 1\tcaption 2\n1.5;;-3;1000\trises, then\té\n".encode("utf-16"),
        pd.DataFrame(
            {"series": [[1.5, None, -3, 1e3]], "captions": [["rises, then", "é"]]}
        ).to_csv(),
    ],
)
def test_one_row_as_different_tools_save_it(tmp_path, content):
    (row,) = read_rows(write(tmp_path, content))
    np.testing.assert_array_equal(row.values, [1.5, np.nan, -3, 1000])
    assert row.captions == ("rises, then", "é")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no header"),
        ("date,value\n2020-01-01,3\n", "no header"),
        ("series,caption\n", "0 distinct series"),
        ("series,caption\n1,2,3,up\n", "line 2: there are 4 cells under 2 headings"),
        ('series,caption\n1 2 3,"up\n3 2 1,down\n', "line 2: unexpected end"),
        ('series,caption\n"1,5 2,5 3,5",up\n', "line 2: '5 2' in the series"),
        ('series,caption\n"1,200, 1,300",up\n', "line 2: a comma"),
        ('series,caption\n"950,1,000",up\n', "line 2: a comma"),
        ("series,caption\n[1. 2. ... 9.],up\n", r"'\.\.\.' in the series"),
        (b"series,caption\n1 2 3,\x81\x8d\x90\n", "not text. Save it as UTF-8"),
        (THREE + '{"series": [1, 2', "line 4: this is not JSON"),
        (THREE + "[1, 2, 3]\n{}", "line 4: this is not an object"),
        (THREE + '{"points": [1, 2, 3], "caption": "a"}', "line 4: give both"),
        (THREE + '{"series": [1, 2, 3], "text": "a"}', "line 4: give both"),
        (THREE + '{"series": [1, null, 3], "caption": "a"}', "line 4: the series has 2 values"),
        (THREE + '{"series": [1, Infinity, 3], "caption": "a"}', "not a finite number"),
        (THREE + '{"series": [[0, 1], [1, 2]], "caption": "a"}', "not a finite number"),
        (THREE + '{"series": [1, 2, 3], "caption": 7}', "are not text"),
        (THREE + '{"series": [1, 2, 3], "caption": "a", "split": "dev"}', "'dev' is not"),
        (THREE + '{"series": [1, 2, 3], "caption": "a", "split": "test"}', "line 1: give a split"),
        (THREE + '{"series": [2, 4, 8], "caption": "a", "split": "test"}', "line 4: .* on line 1"),
        (THREE.replace("}", ', "split": "train"}'), "has the split validation"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_place(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        own_data.load(str(write(tmp_path, content)))


def test_a_file_that_is_not_unicode_is_read_with_a_warning(tmp_path, capsys):
    (row,) = read_rows(write(tmp_path, "series,caption\n1 2 3,montée\n".encode("cp1252")))
    assert row.captions == ("montée",)
    assert "is read as Windows-1252" in capsys.readouterr().err


def test_a_series_and_its_copy_in_other_units_stay_in_one_split(tmp_path):
    random = np.random.default_rng(0)
    series = [random.normal(size=random.integers(5, 300)).cumsum() for _ in range(50)]
    records = [
        {"series": (scale * values + 32).tolist(), "caption": f"series {index}"}
        for scale in (1, 1.8)
        for index, values in enumerate(series)
    ]
    corpus = load(tmp_path, records)
    assert (len(corpus.train), len(corpus.validation), len(corpus.test)) == (40, 5, 5)
    for example in everything(corpus):
        index = int(example.captions[0].split()[1])
        assert example.captions == (f"series {index}",) * 2
        as_captioned = scaling.reductions(scaling.to_axis(series[index])[None])[0, 0]
        np.testing.assert_allclose(example.series, as_captioned, atol=1e-3)

    def tested(corpus):
        return {example.captions for example in corpus.test}

    assert tested(load(tmp_path, records[::-1])) == tested(corpus)
    assert tested(load(tmp_path, records, seed=1)) != tested(corpus)


def test_given_splits_ids_gaps_and_the_axis_are_honoured(tmp_path):
    records = [
        {"id": "a", "series": [None, 0, None, 2, 3], "caption": "up", "split": "train"},
        {"series": [5, 5, 5], "caption": "flat", "split": "val"},
        {"id": 0, "series": [1, 1, 1], "caption": "low", "split": "Test"},
        {"series": [9, 1, 9], "captions": [], "split": "test"},
    ]
    train, validation, test = everything(load(tmp_path, records, axis="0,10"))
    assert [train.id, validation.id, test.id] == ["a", "line 2", "0"]
    np.testing.assert_allclose(train.series, np.linspace(0, 30, 12), atol=1e-4)
    assert validation.series.tolist() == [50] * 12 and test.series.tolist() == [10] * 12
    with pytest.raises(InputError, match="not a range"):
        load(tmp_path, records, axis="10")
