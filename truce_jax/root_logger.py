"""Keeps the libraries that log through absl from configuring the caller's logging."""

import contextlib
import logging
from collections.abc import Iterator


@contextlib.contextmanager
def root_logger_kept() -> Iterator[None]:
    """Wrap calls to Orbax in this.

    On its first message, absl gives a root logger without handlers one of its own, after which
    the caller's `logging.basicConfig` would do nothing. So a handler stands in meanwhile.
    """
    stand_in = logging.NullHandler() if logging.root.handlers else logging.StreamHandler()
    logging.root.addHandler(stand_in)
    try:
        yield
    finally:
        logging.root.removeHandler(stand_in)
