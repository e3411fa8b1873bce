"""Every name, argument, flag, setting and JSON key of a release is still there."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_interface_of_1cbe69c_is_whole():
    script = ROOT / "tests/released/interface.py"
    printed = subprocess.check_output(
        [sys.executable, script], env=os.environ | {"PYTHONPATH": str(ROOT)}, text=True
    )
    now = set(printed.splitlines())
    released = set((script.parent / "version_1/interface.txt").read_text().splitlines())
    assert sorted(fact for fact in released - now if not fact.startswith("required")) == []

    callables = {fact.split()[1] for fact in released if fact.startswith("name")}
    added = (fact.split() for fact in now - released if fact.startswith("required"))
    assert [(name, argument) for _, name, argument in added if name in callables] == []
