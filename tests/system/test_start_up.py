"""A small job loads no JAX, which takes longer to import than all the rest takes to run."""

import subprocess
import sys

import pytest

from tests.system.afresh import afresh

HEAVY = {"jax", "flax", "matplotlib", "pandas"}


@pytest.mark.parametrize("format", ["text", "json", "html"])
def test_a_small_file_loads_no_jax(tmp_path, format):
    path = tmp_path / "small.csv"
    rows = (f"2024-03-{day:02},{day * 1.5},{100 - day}\n" for day in range(1, 25))
    path.write_text("".join(["date,up,down\n", *rows]))
    done, imported = afresh("caption", str(path), f"--format={format}", "--top=3")
    assert "increases throughout" in done.stdout
    assert "numpy" in imported and not HEAVY & imported


def test_a_few_series_in_python_load_neither_jax_nor_the_readers():
    script = (
        "import sys, truce_jax; assert truce_jax.caption([1, 2, 3]).to_json()['captions'];"
        "from truce_jax.model import intervals, score, tiling; print(*sys.modules)"
    )
    imported = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "numpy" in imported and not {*HEAVY, "scipy", "narrative.reading"} & imported
