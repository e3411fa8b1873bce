import subprocess
import sys


def afresh(binary, *arguments):
    """Runs a binary in a new interpreter, and also returns the modules that it imported."""
    command = [sys.executable, "-X", "importtime", "-m", f"truce_jax.cli.{binary}", *arguments]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    return done, {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
