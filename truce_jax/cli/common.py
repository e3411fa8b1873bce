"""What the binaries share: short errors, quiet pipes and whole output files."""

import atexit
import gc
import os
import signal
import stat
import sys
from collections.abc import Callable, Hashable, Iterable
from typing import NoReturn

from absl import app, flags

from narrative.errors import InputError
from narrative.files import most_permissions, printable, write_atomically
from truce_jax.cli import start
from truce_jax.libraries import MisfitError, explaining_misfits

BAD_INPUT = 2
EXTENSION = "A Python file that adds patterns or places. It is run first. Repeatable."

_inputs: list[str | int] = []  # of this run: paths, and 0 for standard input


def run_binary(
    main: Callable[[list[str]], int | None],
    flags_parser: Callable[[list[str]], list[str]] = app.parse_flags_with_usage,
) -> NoReturn:
    """Runs `main` under absl, turning bad input into a message and an exit status."""
    start.collect_seldom()
    atexit.register(gc.freeze)  # A last collection would only delay the exit.
    # absl's --help describes the module named __main__, which is only a stub when installed.
    sys.modules["__main__"] = module = sys.modules[main.__module__]
    for flag in flags.FLAGS.get_key_flags_for_module(module):
        flags.FLAGS.register_key_flag_for_module(sys.argv[0], flag)
    if module.__package__ == __package__:  # A launcher needs KeyboardInterrupt to stop its jobs.
        start.stop_on_interrupt()

    def parse(argv: list[str]) -> list[str]:
        try:
            argv = flags_parser(argv)
        except SystemExit as exit_:  # absl exits with 1 for a bad flag, and for --help too.
            sys.exit(BAD_INPUT if isinstance(exit_.__context__, flags.Error) else 0)
        for path in getattr(flags.FLAGS, "extension", ()):
            from truce_jax.storage import extensions

            extensions.load(path)
        return argv

    try:
        with explaining_misfits():
            app.run(main, flags_parser=parse)
    except BrokenPipeError:
        # Python flushes standard output on exit, which would fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(128 + signal.SIGPIPE)
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except (InputError, MisfitError) as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    sys.exit(0)


def refuse_overwriting(inputs: Iterable[str | None], outputs: Iterable[str | None]) -> None:
    """Refuses an output that is an input, even as standard input ("-"), or another output.

    From now on, what `emit` writes is no more readable than these inputs.
    """
    _inputs[:] = [0 if name == "-" else name for name in inputs if name]
    read = set(map(_identity, _inputs))
    written = set()
    for name in outputs:
        if not name or name == "-" or (identity := _identity(name)) is None:
            continue
        if identity in read:
            raise InputError(f"{name} is an input, and would be overwritten. Name another file.")
        if identity in written:
            raise InputError(f"{name} is named for two outputs. Give each a file of its own.")
        written.add(identity)


def _identity(file: str | int) -> Hashable:
    """The same for every name of one file. None for a pipe or a device, which loses nothing."""
    try:
        status = os.stat(file)
    except OSError:
        return os.path.realpath(file) if isinstance(file, str) else None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def permissions(output: str) -> int:
    """The most that a file may have, given the inputs of this run."""
    return most_permissions(output, _inputs)


def emit(text: str, output: str | None = None) -> None:
    """Writes a result to the file `output`, or else to standard output, as UTF-8."""
    text = printable(text)
    if text and not text.endswith("\n"):
        text += "\n"
    if output and output != "-":
        write_atomically(output, text, most=permissions(output))
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(text.encode())
        sys.stdout.buffer.flush()


def warn(message: str) -> None:
    print(printable(f"warning: {message}"), file=sys.stderr)


def _fail(message: str) -> NoReturn:
    print(printable(f"error: {message}"), file=sys.stderr)
    sys.exit(BAD_INPUT)
