"""Seeded tables with a row for each sale, and perhaps a segment that changes at the end."""

from collections.abc import Callable
from typing import Any

import numpy as np

COLUMNS = {
    "region": ["North", "South", "East", "West"],
    "channel": ["web", "shop", "phone"],
    "product": ["mug", "cap", "pin", "scarf", "bag", "pen"],
    "plan": ["basic", "plus"],
}
# How the rows come about. Each is harder in its own way than "plain".
KINDS = ("plain", "heavy tails", "baskets", "daily totals", "restless", "two months")
# What happens to the planted segment: the factors of its number of rows and of their amounts.
CHANGES = {
    "fewer": (0.3, 1),
    "more": (2.5, 1),
    "cheaper": (1, 0.4),
    "dearer": (1, 2),
    "gone": (0, 1),
}


def sales(
    seed: int,
    kind: str = "plain",
    *,
    planted: str | None = None,
    depth: int = 1,
    growth: float = 1.0,
    rows: int = 6000,
) -> tuple[dict[str, Any], dict[str, str] | None]:
    """The table as a dict of columns, and the planted segment. `rows` come in a usual month.

    In the last month, all amounts or all numbers of rows also change by `growth`.
    """
    random = np.random.default_rng(seed)
    sizes = [len(names) for names in COLUMNS.values()]
    codes = np.indices(sizes).reshape(len(sizes), -1)

    def by_cell(draw: Callable[[int], np.ndarray]) -> np.ndarray:
        return np.prod([draw(size)[own] for size, own in zip(sizes, codes, strict=True)], axis=0)

    shares = by_cell(lambda size: random.dirichlet(np.full(size, 20.0)))
    prices = 40 * by_cell(lambda size: random.lognormal(0, 0.3, size))
    chosen = {c: random.integers(sizes[c]) for c in random.permutation(len(sizes))[:depth]}
    inside = np.all([codes[column] == code for column, code in chosen.items()], axis=0)
    months = np.arange(2 if kind == "two months" else 9) + np.datetime64("2024-01")
    parts = []
    for month in months:
        factors = np.ones((2, len(shares)))
        if kind == "restless":  # Each value of each column has good months and bad ones.
            factors[0] *= by_cell(lambda size: random.lognormal(0, 0.03, size))
        if month == months[-1]:
            factors[seed % 2] *= growth
            factors[:, inside] *= np.reshape(CHANGES[planted] if planted else (1, 1), (2, 1))
        days = np.arange(month, month + 1, dtype="M8[D]")
        parts.append(_month(days, rows * shares * factors[0], prices * factors[1], kind, random))
    days, cells, amounts = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(days, kind="stable")
    table = {"date": days[order]}
    for own, (name, values) in zip(codes, COLUMNS.items(), strict=True):
        table[name] = np.array(values)[own[cells[order]]]
    names = list(COLUMNS)
    segment = {names[column]: COLUMNS[names[column]][code] for column, code in chosen.items()}
    return table | {"sales": amounts[order].round(2)}, segment if planted else None


def _month(
    days: np.ndarray,
    expected: np.ndarray,
    prices: np.ndarray,
    kind: str,
    random: np.random.Generator,
) -> tuple[np.ndarray, ...]:
    if kind == "daily totals":
        cells = np.tile(np.flatnonzero(expected), len(days))
        amounts = (expected * prices)[cells] / 30 * random.lognormal(0, 0.2, len(cells))
        return days.repeat(len(cells) // len(days)), cells, amounts
    lines = 3 if kind == "baskets" else 1
    cells = np.arange(len(expected)).repeat(random.poisson(expected * len(days) / 30 / lines))
    dates, counts = random.choice(days, len(cells)), 1 + random.poisson(lines - 1, len(cells))
    cells, spread = cells.repeat(counts), 1.5 if kind == "heavy tails" else 0.7
    return dates.repeat(counts), cells, prices[cells] * random.lognormal(0, spread, len(cells))
