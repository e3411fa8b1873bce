"""Hosts, files and sources that fell silent while the others went on."""

import numpy as np

from narrative.claims.findings import Finding
from narrative.claims.servers.lines import Lines
from narrative.claims.servers.signs import SilentOrigin
from narrative.data.log import Level
from narrative.history.feed import Feed
from narrative.history.timeline import grouped
from narrative.noticing.servers.silences import LEAST_EXPECTED, silences
from narrative.noticing.servers.weighing import weighed

_MOST_ORIGINS = 50  # the busiest of each kind; a judgement that bounds the work


def silent_origins(feed: Feed, whole: list[Lines]) -> list[Finding]:
    """Those that the silences of the `whole` log, or of a wider origin, do not already tell."""
    found: list[Finding] = []
    for origin, column in feed.origins.items():
        if len(column.names) < 2:
            continue
        groups = [one for one in grouped(column.codes + 1, LEAST_EXPECTED) if one[0]]
        everyone = [own for _, own in groups]
        for code, own in sorted(groups, key=lambda one: -len(one[1]))[:_MOST_ORIGINS]:
            if np.mean(feed.levels[own] >= Level.WARNING) > 0.5:  # Its silence is good news.
                continue
            # A program may rest when it likes, so only other days can show that it should not.
            for one in silences(feed, own, None, by_days=origin == "source"):
                name = column.names[code - 1]
                sign = SilentOrigin(**vars(one.claim), origin=origin, name=name)
                told = any(explains(other.claim, sign) for other in found)
                if _went_on(sign, own, whole) and not (told or _was_relieved(sign, own, everyone)):
                    found.append(weighed(sign, one.severity, one.probability))
    return found


def explains(silent: SilentOrigin, absence: Lines) -> bool:
    """Whether what is absent last came from the silent origin, and is missed in its silence."""
    column = silent.feed.origins[silent.origin]
    overlap = min(silent.end, absence.end) - max(silent.start, absence.start)
    is_own = column.name(int(absence.positions[0])) == silent.name
    return is_own and 2 * overlap >= absence.end - absence.start


def _went_on(sign: SilentOrigin, own: np.ndarray, whole: list[Lines]) -> bool:
    """Whether the origin had been a standing one, and the rest of the log outlived it."""
    length = sign.end - sign.start
    shared = sum(max(min(one.end, sign.end) - max(one.start, sign.start), 0) for one in whole)
    standing = sign.start - sign.feed.times[own[0]] >= min(length, sign.start - sign.feed.start) / 2
    return bool(standing) and 2 * shared < length and len(sign.within) > LEAST_EXPECTED // 2


def _was_relieved(sign: SilentOrigin, own: np.ndarray, everyone: list[np.ndarray]) -> bool:
    """Whether a newcomer took up its commonest message, as a new container or file does."""
    feed, codes = sign.feed, sign.feed.templates.codes
    commonest, midlife = np.bincount(codes[own]).argmax(), (feed.times[own[0]] + sign.start) // 2
    return any(
        midlife < feed.times[other[0]] < sign.end < 2 * feed.times[other[-1]] - sign.start
        and commonest in codes[other]
        for other in everyone
        if other is not own
    )
