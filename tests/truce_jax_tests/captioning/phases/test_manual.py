import re
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[4] / "docs"


@pytest.mark.parametrize("page", ["phases.md", "comparing.md"])
def test_the_example_prints_what_its_comments_show(page, capsys):
    (code,) = re.findall(r"```python\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.S)
    exec(code, {})
    shown = " ".join(re.findall(r"^# (.*)", code, re.M))
    assert capsys.readouterr().out.split() == shown.split()
