"""What importing and using the library does to the process around it."""

import subprocess
import sys
from pathlib import Path

FORMAT_1 = Path(__file__).parents[1] / "truce_jax_tests" / "storage" / "format_1"
SCRIPT = f"""
import logging, sys

def loaded(*names):
    return sorted(set(names) & set(sys.modules))

from truce_jax.model import elbo, log_prior, marginal, score
assert not loaded("flax")

from truce_jax.model import *
import truce_jax.data.batching, truce_jax.training.step
assert not loaded("nltk", "tensorflow_datasets", "ml_collections")

import truce_jax.data.builders, truce_jax.training.loop
from truce_jax.storage.runs import load_run
load_run({str(FORMAT_1)!r})
assert loaded("orbax.checkpoint") and not logging.root.handlers
"""


def test_the_model_imports_little_and_nothing_gives_the_root_logger_a_handler():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
