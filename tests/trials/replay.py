"""Replays a server's log with planted troubles, and checks it every five minutes with a state.

The log is rotated by renaming, by packing, or by copying and truncating. Some runs are missed, and
some are killed before they have told anything.
"""

import argparse
import collections
import contextlib
import gzip
import tempfile
from pathlib import Path

import numpy as np

import narrative
from narrative.telling.watching import watched
from tests.simulators.web_shop import START, line, ordinary_lines, traffic

_MINUTE = np.timedelta64(60_000, "ms")
_CALM_DAYS = 4
_WORDS = ["disk", "cache", "broker", "socket", "index", "queue", "mirror", "ledger", "vault"]


def _troubles(random, start, minutes):
    """Each has words of its own. One is a fatal line, and the next a burst of up to 20 minutes."""
    lines, names = [], []
    for n, minute in enumerate(range(20, minutes - 40, 75)):
        name = f"{_WORDS[n % 9]}{_WORDS[n // 9]}"
        at = start + random.integers((minute - 10) * 60_000, (minute + 10) * 60_000)
        length = int(random.integers(2, 20)) * (n % 2)
        times = at + random.integers(length * 60_000 + 1, size=max(15 * length, 1))
        said = " ".join([name, *(f"{word}{name}" for word in ("is", "gone", "for")[: n % 4])])
        lines += [
            line(t, "ERROR" if length else "FATAL", "shop.Main", said) for t in times.astype(str)
        ]
        names.append(name)
    return lines, names


def _rotate(path, how):
    older = sorted(path.parent.glob(f"{path.name}.*"))
    for one in older[:-2]:
        one.unlink()
    number = 1 + max((int(one.name.split(".")[2]) for one in older), default=100)
    if how == "rename":
        path.rename(f"{path}.{number}")
    else:
        packed = how == "pack"
        content = gzip.compress(path.read_bytes()) if packed else path.read_bytes()
        Path(f"{path}.{number}{'.gz' * packed}").write_bytes(content)
    path.write_bytes(b"")


def replay(seed, hours):
    """How often each trouble was told as new or worse, and the texts of any other alerts."""
    random, start = np.random.default_rng(seed), START + _CALM_DAYS * 1440 * _MINUTE + 480 * _MINUTE
    days = _CALM_DAYS + 2 + hours // 24
    planted, names = _troubles(random, start, 60 * hours)
    lines = sorted([*ordinary_lines(random, traffic(random, 1500 * days, days)), *planted])
    counts, others, written = collections.Counter(dict.fromkeys(names, 0)), [], 0
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "app.log")
        for step in range(12 * hours + 1):
            now, last = str(start + 5 * step * _MINUTE), step == 12 * hours
            due = np.searchsorted(lines, now.replace("T", " "))
            for part in np.array_split(lines[written:due], 2):
                with path.open("a") as file:
                    file.writelines(part)
                if random.random() < 0.06:
                    _rotate(path, random.choice(["rename", "pack", "copy"]))
            written, fate = due, 1 if last else random.random()
            if fate < 0.1:
                continue
            state = Path(folder, "state.json")
            with (
                contextlib.suppress(KeyboardInterrupt),
                watched([str(path)], state, narrative.read_log, now=now) as told,
            ):
                if fate < 0.2:
                    raise KeyboardInterrupt
                for one in told:
                    if one.details["status"] != "resolved" and one.severity == "alert":
                        own = [name for name in names if f"“{name}" in one.text]
                        counts.update(own)
                        others += [one.text] * (not own)
    return counts, others


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--logs", type=int, default=5)
    parser.add_argument("--hours", type=int, default=24)
    parser.add_argument("--seed", type=int, default=100)
    given = parser.parse_args()
    runs = [replay(given.seed + n, given.hours) for n in range(given.logs)]
    times = collections.Counter(count for counts, _ in runs for count in counts.values())
    print(f"{times[1]} of {times.total()} troubles were told once, and {times[0]} never.")
    print(f"There were {sum(len(others) for _, others in runs)} other alerts.")
