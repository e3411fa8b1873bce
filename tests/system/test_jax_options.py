"""JAX's options and its cache belong to whoever owns the process."""

import subprocess
import sys

import jax
import numpy as np
import pytest

from tests.truce_jax_tests.training import tiny
from truce_jax.training import loop

SERIES = np.random.default_rng(0).normal(size=60).cumsum().round(2).tolist()
TOGGLING = f"""
import jax, numpy as np, truce_jax

def results():
    rows = np.tile({SERIES}, (3, 1))
    return repr(truce_jax.caption(rows[0])), truce_jax.Captioner.load().truths(rows).tobytes()

first = results()
jax.config.update("jax_enable_x64", not jax.config.jax_enable_x64)
jax.clear_caches()
assert results() == first
"""


@pytest.mark.parametrize("at_first", ["0", "1"])
def test_x64_changes_no_caption_whenever_it_is_turned_on(monkeypatch, at_first):
    monkeypatch.setenv("JAX_ENABLE_X64", at_first)
    done = subprocess.run([sys.executable, "-c", TOGGLING], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_training_from_python_leaves_the_options_alone_and_ignores_x64(unbroken, tmp_path, request):
    shared_cache = jax.config.jax_compilation_cache_dir
    request.addfinalizer(lambda: jax.config.update("jax_compilation_cache_dir", shared_cache))
    jax.config.update("jax_compilation_cache_dir", None)
    with jax.enable_x64(True):
        before = dict(jax.config.values)
        loop.train(tiny.config(), tmp_path)
        assert jax.config.values == before
    np.testing.assert_equal(tiny.latest(tmp_path).model, tiny.latest(unbroken).model)


def test_a_damaged_entry_of_the_cache_is_written_again(tmp_path, monkeypatch):
    monkeypatch.setenv("TRUCE_CACHE_DIR", str(tmp_path))
    monkeypatch.delenv("JAX_COMPILATION_CACHE_DIR")

    script = (
        "from truce_jax.cache import enable_compilation_cache; enable_compilation_cache();"
        "import jax; print(jax.jit(lambda x: 2 * x)(3))"
    )

    def compile_():
        done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
        return done.stdout, done.stderr

    first = compile_()
    entries = list((tmp_path / "compiled").iterdir())
    assert entries
    for entry in entries:
        entry.write_bytes(entry.read_bytes()[:20])
    assert compile_() == first
    assert all(entry.stat().st_size > 20 for entry in entries)
