import shutil

import pytest


@pytest.fixture(scope="session")
def unbroken(tmp_path_factory):
    """The work directory of the tiny run, trained without a stop. Do not change it."""
    from tests.truce_jax_tests.training import tiny
    from truce_jax.training.loop import train

    workdir = tmp_path_factory.mktemp("unbroken")
    train(tiny.config(), workdir)
    return workdir


@pytest.fixture
def copied(unbroken, tmp_path):
    """A copy of that directory, under a name that needs quoting."""
    return shutil.copytree(unbroken, tmp_path / "moved [é] run")
