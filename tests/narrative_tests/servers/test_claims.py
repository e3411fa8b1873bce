"""Each kind of claim about a server's log fails when one of its figures is wrong."""

import dataclasses

import pytest

import narrative
from narrative.data.times import DAY, HOUR
from tests.narrative_tests.servers.test_calm import spread
from tests.narrative_tests.servers.test_telling import FATAL, TIMEOUTS, at, lines, read, traffic

WRONG = {
    "burst": {"amount": 1, "start": HOUR, "usual": 1},
    "rare_lines": {"amount": 1, "start": HOUR},
    "error_share": {"amount": 1, "total": 1, "usual_share": 1},
    "missed_runs": {"amount": 1, "start": -DAY, "every": 5000},
    "gap": {"start": -HOUR, "end": HOUR},
    "volume": {"amount": 1, "end": -HOUR},
    "errors": {"amount": 1, "end": HOUR},
    "levels": {"unnamed": 1, "start": 30 * DAY},
    "unjudged": {"count": 1},
    "short_history": {"seconds": 86400},
    "news": {"count": 1},
    "size": {"lines": 1, "templates": 1},
    "busiest_hour": {"hour": 1, "share": 0.1},
    "common": {"amount": 1, "rank": 1, "share": 0.1},
    "regular": {"every": 86400},
    "daily_change": {"before": 1, "after": 1},
}


@pytest.fixture(scope="module")
def claims():
    words = ["alpha", "bravo", "delta", "gamma", "kappa", "omega", "sigma", "theta", "zebra"]
    log = read(
        [one for one in traffic(12) if not at(5, 8).isoformat() < one < at(5, 19).isoformat()],
        *(lines([at(day + 2, 5)], "INFO", " ".join([word] * 3)) for day, word in enumerate(words)),
        *(spread(day, 2 if day < 8 else 30, "ERROR", "card {n} declined") for day in range(12)),
        lines([at(day, 20, n) for day in range(12) for n in range(40)], "INFO", "mailed {n}"),
        lines([at(day, 3) for day in range(12) if day != 10], "INFO", "backup done"),
        TIMEOUTS,
        FATAL,
    )
    told = [*narrative.narrate(log), *narrative.overview(log), *narrative.narrate(log, now=at(1))]
    return {claim.kind: claim for one in reversed(told) for claim in one.claims}


@pytest.mark.parametrize("kind", WRONG)
def test_a_falsified_claim_does_not_hold(claims, kind):
    claim = claims[kind]
    for field, error in WRONG[kind].items():
        wrong = dataclasses.replace(claim, **{field: getattr(claim, field) + error})
        assert claim.holds() and not wrong.holds(), field


def test_incidents_are_recounted(claims):
    assert not dataclasses.replace(claims["incidents"], counts={"alert": 99}).holds()
