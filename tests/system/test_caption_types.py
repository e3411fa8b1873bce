import subprocess
import sys
from pathlib import Path

PROGRAM = """
from typing import assert_type

import numpy as np
import polars as pl

from truce_jax import Captioner, Description, caption

one, many = np.zeros(5), np.zeros((2, 5))
assert_type(caption([1, 2.5, None]), Description)
assert_type(caption(one, lang="fr"), Description)
assert_type(caption(pl.Series([1, 2])), Description)
assert_type(caption(pl.DataFrame(), column="a", detail="brief"), Description)
assert_type(caption(pl.DataFrame()), list[Description])
assert_type(caption(many), list[Description])
assert_type(caption([[1, 2], [3, 4]]), list[Description])
assert_type(caption("prices.csv"), list[Description])
assert_type(Captioner.load().caption([1, 2, 3], window="day"), list[Description])
"""


def test_a_type_checker_knows_whether_one_result_or_many_comes_back(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    command = [
        sys.executable,
        "-m",
        "mypy",
        tmp_path / "program.py",
    ]  # It shares the project's cache.
    done = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[2])
    assert done.returncode == 0, done.stdout + done.stderr
