"""What each kind of claim means, in plain pandas. It shares no code with the writer or the checker.

A claim is its JSON, and a series is indexed by the times that the JSON gives.
"""

import math

import pandas as pd

NEAR = 0.12  # of the series' range


def holds(claim: dict, series: pd.Series) -> bool:
    return bool(KINDS[claim["kind"]](claim, series.dropna()))


def _same(claim, **found):
    return all(math.isclose(claim.get(key, own), own, rel_tol=1e-6) for key, own in found.items())


def _span(claim, series):
    return series.loc[claim.get("start") : claim.get("end")]


def _value(claim, series):
    return _same(claim, value=series[claim["time"]])


def _move(claim, series):
    before, after = series[claim["start"]], series[claim["end"]]
    low, high = sorted((before, after))
    sizes = {"change": high - low}
    if low > 0:
        sizes |= {"percent": 100 * (high - low) / before, "factor": high / low}
    goes = after > before if claim["kind"] == "rise" else after < before
    return goes and _same(claim, to=after, **{"from": before}, **sizes)


def _extreme(claim, series):
    own = _span(claim, series)
    if "since" in claim:
        own = own.loc[claim["since"] :].iloc[1:]
    top = own.max() if claim["kind"] == "highest" else own.min()
    return series[claim["time"]] == top and _value(claim, series)


def _excursion(claim, series):
    """On each side, it stands out from the median of a tenth of the series."""
    reach, sign = max(len(series) // 10, 3), 1 if claim["kind"] == "spike" else -1
    before = series.loc[: claim.get("start", claim["time"])].iloc[:-1].tail(reach)
    after = series.loc[claim.get("end", claim["time"]) :].iloc[1:].head(reach)
    stands = (sign * (series[claim["time"]] - side.median()) > 0 for side in (before, after))
    return all(stands) and _value(claim, series)


def _step(claim, series):
    before, after = series.loc[: claim["time"]].iloc[:-1], series.loc[claim["time"] :]
    sign = 1 if claim["kind"] == "jump" else -1
    are_levels = (before == claim["from"]).any() and (after == claim["to"]).any()
    return are_levels and sign * (claim["to"] - claim["from"]) > 0


def _level(claim, series):
    own = _span(claim, series)
    near = (own - claim["value"]).abs() <= NEAR * (series.max() - series.min()) * 1.001
    return own.min() <= claim["value"] <= own.max() and (
        not claim.get("near") or near.mean() >= 0.85
    )


def _constant(claim, series):
    return (_span(claim, series) == claim["value"]).mean() >= (0.75 if claim.get("mostly") else 1)


def _range(claim, series):
    inside = _span(claim, series).between(claim.get("low", -math.inf), claim.get("high", math.inf))
    return inside.mean() >= (0.75 if claim.get("mostly") else 1)


def _unchanged(claim, series):
    return series[claim["start"]] == series[claim["end"]]


KINDS = {
    "value": _value,
    **dict.fromkeys(("rise", "fall"), _move),
    **dict.fromkeys(("highest", "lowest"), _extreme),
    **dict.fromkeys(("spike", "dip"), _excursion),
    **dict.fromkeys(("jump", "drop"), _step),
    "level": _level,
    "constant": _constant,
    "range": _range,
    "unchanged": _unchanged,
    "total": lambda claim, series: _same(claim, value=_span(claim, series).sum()),
    "mean": lambda claim, series: _same(claim, value=_span(claim, series).mean()),
    "gap": lambda claim, series: len(_span(claim, series)) == 2,
    "zeros": lambda claim, series: _same(claim, count=(series == 0).sum(), of=len(series)),
}
