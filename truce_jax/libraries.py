"""Explains a crash that comes from installed libraries that do not fit together."""

import contextlib
import shlex
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from packaging.requirements import Requirement

_PROJECT = "truce-jax"


class MisfitError(ImportError):
    """Its message names the libraries, and the pip command that mends them."""


@contextlib.contextmanager
def explaining_misfits() -> Iterator[None]:
    """Looks at versions only after a crash, so that a sound installation pays nothing."""
    try:
        yield
    except MisfitError:
        raise
    except (ImportError, AttributeError, TypeError, RuntimeError) as error:
        if advice := _advice():
            raise MisfitError(f"{advice}\nThe failure was: {error}") from error
        raise


def _advice() -> str | None:
    from importlib import metadata

    ours = _requirements(_PROJECT)
    needs = [(_PROJECT, one) for one in ours]
    needs += [(one.name, theirs) for one in ours for theirs in _requirements(one.name)]
    faults, names = [], set()
    for user, need in needs:
        try:
            version = metadata.version(need.name)
        except metadata.PackageNotFoundError:
            found = "it is not installed"
        else:
            if need.specifier.contains(version, prereleases=True):
                continue
            found = f"{version} is installed"
        faults.append(f"{user} needs {need.name}{need.specifier}, but {found}")
        names |= {user, need.name}
    if not faults:
        return None
    # JAX and Flax are always named, lest pip move one of them out of its bounds.
    wanted = [f"{one.name}{one.specifier}" for one in ours if one.name in {"jax", "flax", *names}]
    command = shlex.join([sys.executable, "-m", "pip", "install", *wanted])
    return (
        f"The installed libraries do not fit: {'; '.join(faults)}. To mend that, run:\n  {command}"
    )


def _requirements(distribution: str) -> "list[Requirement]":
    """What a distribution needs on this Python, without its extras."""
    from importlib import metadata

    from packaging.requirements import Requirement

    try:
        listed = map(Requirement, metadata.requires(distribution) or ())
    except metadata.PackageNotFoundError:
        return []
    return [one for one in listed if not one.marker or one.marker.evaluate({"extra": ""})]
