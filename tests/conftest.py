"""Strict JAX settings, and the folder of real data."""

import gc
import importlib.metadata
import json
import os
import tempfile
from pathlib import Path

import pytest

from narrative.writing.writer import Writer

# Set before JAX is imported, so that tests of `narrative` never load it.
os.environ.setdefault("JAX_NUM_CPU_DEVICES", "2")
os.environ.setdefault("JAX_NUMPY_RANK_PROMOTION", "raise")
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # Many processes share a GPU.
os.environ.setdefault("TRUCE_CACHE_DIR", str(Path(tempfile.gettempdir()) / f"truce-{os.getuid()}"))

# Tests compile far more than they compute, so they skip LLVM's optimisations and share one cache.
# tests/system/test_installation.py runs the binaries without these settings, as users do.
os.environ.setdefault("JAX_DISABLE_MOST_OPTIMIZATIONS", "1")
os.environ.setdefault("JAX_COMPILATION_CACHE_DIR", f"{os.environ['TRUCE_CACHE_DIR']}/compiled")
os.environ.setdefault("JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", "0")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads spin.
if importlib.metadata.version("jaxlib").startswith("0.10."):  # XLA aborts on a flag that it lacks.
    os.environ.setdefault(
        "XLA_FLAGS", "--xla_cpu_use_fusion_emitters=false --xla_cpu_parallel_codegen_split_count=1"
    )

SLOW_FOLDERS = ("system", "launch_tests", "truce_jax_tests")


@pytest.fixture(scope="session")
def shared_data():
    """The folder with `truce/`, `adl/`, `series/` and `events/`."""
    folder = os.environ.get("TRUCE_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("TRUCE_TEST_DATA does not name the folder of real data")
    return Path(folder).resolve()


@pytest.fixture(scope="session", autouse=True)
def every_claim_is_run():
    """Whatever test writes a sentence, each of its claims must hold and must make JSON."""
    write = Writer.sentence

    def checked(writer, phrase):
        sentence = write(writer, phrase)
        for claim in sentence.claims:
            assert claim.holds(), f"{sentence.text} {claim.to_json()}"
        json.dumps(sentence.to_json(), allow_nan=False)
        return sentence

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Writer, "sentence", checked)
        yield


def pytest_collection_modifyitems(items):
    """Slow files go first, so that no worker is left alone with one at the end."""
    items.sort(key=lambda item: [name not in item.path.parts for name in SLOW_FOLDERS])


def pytest_collection_finish():
    """The collector would otherwise go through every imported library again and again."""
    gc.freeze()
    gc.set_threshold(20_000)
