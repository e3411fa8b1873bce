"""Rules between a log and metrics, and the metrics that an access log yields."""

import numpy as np
import pytest

import narrative
from narrative.reading import read_series
from tests.trials.server_troubles import requests

TIMES = np.arange("2024-03-01", "2024-03-22", 5, "M8[m]")
MINUTE = np.timedelta64(1, "m")
MOMENTS = TIMES[[1330, 1950, 2420, 3050, 3700, 4260, 4900, 5480, 5900]]


def log_with(planted):
    lines = [(time, "INFO served order 7") for time in np.arange(*TIMES[[0, -1]], 2 * MINUTE)]
    text = "".join(f"{time}:00 {said}\n" for time, said in sorted(lines + planted))
    return narrative.read_log(text.encode())


def cpu_with(starts, heights):
    values = np.random.default_rng(0).normal(30, 1, len(TIMES))
    for start, height in zip(starts, heights, strict=True):
        values[(start <= TIMES) & (start + 20 * MINUTE > TIMES)] += height
    return read_series({"time": TIMES, "cpu": values.round(1)})[0]


def of_cpu(log, cpu, **options):
    told = narrative.incidents([log, cpu], **options)
    return [one for one in told if one.severity and "cpu" in one.text and one.start > TIMES[1300]]


@pytest.mark.parametrize("lang", ["en", "fr"])
def test_a_departure_that_follows_every_release_is_an_alert_only_when_worse(lang):
    releases = log_with([(time, "INFO Deployed release 12") for time in MOMENTS])
    for last, severity in ((38, "note"), (65, "alert")):
        told = of_cpu(releases, cpu_with(MOMENTS + 5, [20] * 8 + [last]), lang=lang)
        assert [one.severity for one in told] == ["note"] * 8 + [severity]
        assert ("9 times in 9" if lang == "en" else "9 fois sur 9") in told[-1].text


def test_releases_at_other_times_excuse_nothing():
    releases = log_with([(time + 180, "INFO Deployed release 12") for time in MOMENTS])
    told = of_cpu(releases, cpu_with(MOMENTS + 5, [20] * 8 + [38]))
    assert (told[-1].severity, any("Deployed" in one.text for one in told)) == ("alert", False)


@pytest.mark.parametrize(("times", "linked"), [(9, True), (1, False)])
def test_only_a_rule_links_what_lies_half_an_hour_apart(times, linked):
    log = log_with([(time + 50, "FATAL the pool is exhausted") for time in MOMENTS[:times]])
    first = of_cpu(log, cpu_with(MOMENTS, [20] * 9))[0]
    assert ("exhausted" in first.text, "as in 8 of 8 other" in first.text) == (linked, linked)


@pytest.mark.parametrize(
    ("trouble", "subjects"),
    [("rate", ["requests a minute"]), ("latency", ["median response time"]), ("", [])],
)
def test_an_access_logs_own_metrics_show_what_no_line_does(trouble, subjects):
    told = narrative.incidents(narrative.read_log(requests(np.random.default_rng(0), trouble)))
    alerts = [one for one in told if one.severity == "alert"]
    assert [one.subject for one in alerts] == subjects
    assert all(one.start.hour in (12, 13) and one.start.day == 15 for one in alerts)
