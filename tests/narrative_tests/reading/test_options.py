import pytest

from narrative.reading import read_log, read_series


@pytest.mark.parametrize(
    ("read", "keyword"),
    [(read_series, "colum"), (read_series, "label_column"), (read_log, "column")],
)
def test_a_keyword_that_a_reader_does_not_take_is_refused(read, keyword):
    with pytest.raises(TypeError, match=f"'{keyword}'. Choose from time_column, "):
        read(b"date,x\n2024-01-13,1\n", **{keyword: "x"})
