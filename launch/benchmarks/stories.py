"""Prints the CPU seconds that many stories take, as JSON. It also runs against the release.

python launch/benchmarks/stories.py COUNT
"""

import json
import sys
import time

import numpy as np

from narrative.reading import Series
from truce_jax import Captioner

LENGTHS = (20, 50, 120, 200, 500)


def walks(count: int) -> list[Series]:
    """Random walks of several lengths. Every other one is dated."""
    rng = np.random.default_rng(0)
    days = np.datetime64("2020-01-01", "us") + np.arange(max(LENGTHS)) * np.timedelta64(1, "D")
    return [
        Series(
            name=f"series {n}",
            values=np.round(100 + rng.normal(size=length).cumsum(), 2),
            times=days[:length] if n % 2 else None,
            resolution="day" if n % 2 else "row",
        )
        for n, length in enumerate(rng.choice(LENGTHS, count))
    ]


def seconds(captioner: Captioner, series: list[Series]) -> tuple[float, float]:
    """Until every story has been read, and until every line of JSON has."""
    start = time.process_time()
    told = captioner.caption(series)
    assert all(one.summary for one in told)
    words = time.process_time()
    assert all(one.to_json() for one in told)
    return words - start, time.process_time() - start


if __name__ == "__main__":
    rounds = [seconds(Captioner.load(), walks(int(sys.argv[1]))) for _ in range(3)]
    print(json.dumps(np.min(rounds, axis=0).tolist()))  # The first round compiles.
