"""Serves language-model agents over the Model Context Protocol, on standard input and output.

  truce-mcp ~/data /var/log/shop

The tools read only the files inside these folders, and write nothing.
"""

import asyncio
import importlib.util
import os
import sys
from typing import NoReturn

from narrative.errors import InputError
from truce_jax.cli import common
from truce_jax.serving.folders import Folders


def main(argv: list[str]) -> None:
    sys.dont_write_bytecode = True
    os.environ["JAX_ENABLE_COMPILATION_CACHE"] = "false"  # even if the user has set one up
    os.environ["JAX_PLATFORMS"] = "cpu"  # A server that waits must not hold a GPU's memory.
    if len(argv) < 2:
        raise InputError("Name the folders that agents may read, as in: truce-mcp ~/data.")
    folders = Folders(argv[1:])
    if not importlib.util.find_spec("mcp"):
        raise InputError("Serving agents needs an extra. Run: pip install 'truce-jax[mcp]'")
    from truce_jax.serving.server import serve

    asyncio.run(serve(folders))


def run() -> NoReturn:
    common.run_binary(main)


if __name__ == "__main__":
    run()
