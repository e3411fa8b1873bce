"""How improbable and how grave a sign in a server's log is."""

from collections.abc import Iterable
from typing import TypeVar

import numpy as np

from narrative.claims.findings import Finding, Severity
from narrative.claims.servers.lines import Lines
from narrative.claims.servers.requests import LateLogin, Slow, Unserved, are_abandoned
from narrative.claims.servers.rules import BrokenRule
from narrative.claims.servers.signs import MissedRuns, Silence
from narrative.data.log import Level
from narrative.mining.binomial import probability_between
from narrative.mining.rules import SIGNIFICANCE

BAR = 1e-7  # A week of minutes for 100 templates is a million tests.
HABIT = 3  # What happened on this many reference days is a habit, and no alert.
_HARM_OF_A_LEVEL = 20  # more than any improbability adds, so that the level ranks first
_SMALLEST = 1e-300
_MANY_TRIALS = 1e9
LinesT = TypeVar("LinesT", bound=Lines)


def weighed(
    sign: LinesT, severity: Severity | None, probability: float | None, bar: float = BAR
) -> Finding[LinesT]:
    matters = severity is not None
    return Finding(
        sign,
        severity=severity,
        probability=probability,
        reason=sign.reason,
        bar=bar,
        weight=matters,
        harm=matters * _HARM_OF_A_LEVEL * harm_level(sign),
    )


def harm_level(sign: Lines) -> int:
    """The level of its lines, unless they understate what it means for those who are served."""
    if isinstance(sign, LateLogin):
        return Level.FATAL + 1
    dead = isinstance(sign, Silence) and sign.template is None and not sign.over
    if dead or isinstance(sign, Unserved):
        return Level.FATAL
    if isinstance(sign, MissedRuns | Silence | Slow | BrokenRule) or are_abandoned(sign):
        return Level.ERROR
    return max(sign.level, Level.INFO)


def lines_in(found: Iterable[Finding], lines: int) -> np.ndarray:
    """For each of so many lines, whether one of the findings holds it."""
    told = np.zeros(lines, bool)
    for one in found:
        told[one.claim.positions] = True
    return told


def chance_of_count(counts: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Poisson's upper tail, as the limit of the binomial's."""
    return chance_of_share(counts, np.float64(_MANY_TRIALS), expected / _MANY_TRIALS)


def chance_of_share(
    counts: np.ndarray, trials: np.ndarray | np.float64, share: np.ndarray
) -> np.ndarray:
    most = np.asarray(trials)
    return np.maximum(probability_between(counts, most, most, share), _SMALLEST)


def is_significant(joint: int | np.integer, trials: int, chance: float, tests: int) -> bool:
    """The paper's binomial test of a rule, with its level shared among all that were tried."""
    tail = chance_of_share(np.array(joint), np.float64(trials), np.array(chance))
    return bool(tail * tests < SIGNIFICANCE)
