"""Strict JAX settings, and the folder of real data."""

import os
import tempfile
from pathlib import Path

import pytest

# Set before JAX is imported, so that tests of `narrative` never load it.
os.environ.setdefault("JAX_NUM_CPU_DEVICES", "2")
os.environ.setdefault("JAX_NUMPY_RANK_PROMOTION", "raise")
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # Many processes share a GPU.
os.environ.setdefault("TRUCE_CACHE_DIR", str(Path(tempfile.gettempdir()) / f"truce-{os.getuid()}"))


@pytest.fixture(scope="session")
def shared_data():
    """The folder with `truce/`, `adl/`, `series/` and `events/`."""
    folder = os.environ.get("TRUCE_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("TRUCE_TEST_DATA does not name the folder of real data")
    return Path(folder).resolve()
