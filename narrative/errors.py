"""The one error that bad input raises."""

import contextlib
from collections.abc import Iterator


class InputError(ValueError):
    """Input that cannot be used. The message names the place, the cause and the way out."""


@contextlib.contextmanager
def naming(name: str) -> Iterator[None]:
    """Puts a source's name before any error."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
