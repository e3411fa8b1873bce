"""What harms a server's users is told, leads its incident, and is told once."""

import dataclasses

import numpy as np
import pytest

import narrative
from tests.narrative_tests.servers.test_telling import (
    FATAL,
    TIMEOUTS,
    at,
    hosts,
    kinds,
    last_day,
    lines,
    read,
    traffic,
)

NGINX = '10.0.0.{n} - - [{t:%d/%b/%Y:%H:%M:%S} +0000] "GET {path} HTTP/1.1" {status} 9 "-" "ua"'


def moments(days, per_day=200, seed=0):
    seconds = np.random.default_rng(seed).integers(days * 86400, size=days * per_day)
    return [at(0, second=second) for second in np.sort(seconds).tolist()]


def access(requests, layout=NGINX):
    """Each request is its time, its status, and then any seconds and path."""
    rows = ((*one, *(0.0, "/pay")[len(one) - 2 :]) for one in sorted(requests))
    return "\n".join(
        layout.format(n=n % 250, t=t, status=status, s=s, ms=round(s * 1000), path=path)
        for n, (t, status, s, path) in enumerate(rows)
    ).encode()


def files(folder, **texts):
    for name, text in texts.items():
        (folder / name.replace("_", ".")).write_bytes(text)
    return narrative.read_log(sorted(folder.iterdir()), timezone="UTC")


def only_incident(log, **options):
    for lang in ("fr", "en"):
        (incident,) = narrative.incidents(log, lang=lang, **options)
        assert len(incident.text.split()) <= 120
    return incident, " ".join(incident.paragraphs[0].split())


def is_recounted(told, kind, **errors):
    claim = next(one for one in told.claims if one.kind == kind)
    wrong = (dataclasses.replace(claim, **{k: getattr(claim, k) + n}) for k, n in errors.items())
    return claim.holds() and not any(one.holds() for one in wrong)


@pytest.mark.parametrize(
    ("level", "failed", "succeeded", "who"),
    [
        (
            "ERROR",
            "Failed password for eve from {}",
            "Accepted password for eve from {}",
            "10.9.8.7",
        ),
        ("WARN", "invalid credentials ip={}", "login succeeded ip={}", "2001:db8::7"),
        ("INFO", "Login failed for user {}", "User {} logged in", "mallory"),
    ],
)
def test_a_login_after_a_run_of_failures_leads(level, failed, succeeded, who):
    other = "ann" if who == "mallory" else "10.1.1.1"
    usual = traffic(6) + lines(moments(6, 20, seed=1), "INFO", succeeded.format(other))
    tries = lines([at(5, 3, second=4 * n) for n in range(25)], level, failed.format(who))
    log = read(usual, tries, lines([at(5, 3, 2)], "INFO", succeeded.format(who)))
    incident, text = only_incident(log)
    assert text.startswith(f"At 3:02 AM, a login succeeded for “{who}” after 25 had failed")
    assert (incident.severity, incident.start) == ("alert", at(5, 3))
    assert is_recounted(incident, "login_after_failures", failures=1, since=1, value="x")
    for harmless in (
        read(usual, tries, lines([at(5, 3, 2)], "INFO", succeeded.format(other))),
        read(usual, tries[:3], lines([at(5, 3, 2)], "INFO", succeeded.format(who))),
        read(usual, tries, lines([at(5, 9)], "INFO", succeeded.format(who))),
    ):
        assert "login_after_failures" not in kinds(last_day(harmless))


def test_a_login_through_a_form_is_seen_in_an_access_log():
    layout = NGINX.replace("{n}", "7").replace("GET {path}", "POST /login")
    tries = [(at(0, 3, second=n), 401) for n in range(30)]
    log = narrative.read_log(access([*tries, (at(0, 3, 1), 302)], layout))
    assert "a login succeeded for “10.0.0.7” after 30" in last_day(log).paragraphs[0]


def test_many_errors_lead_a_lone_fatal_line_which_is_still_told():
    probes = lines([at(7, 14, 58, n) for n in range(12)], "INFO", "probe {n}")
    _, text = only_incident(read(traffic(8), probes, TIMEOUTS, FATAL))
    assert text.index("60 errors") < text.index("Before that") < text.index("out of memory")
    assert "gravest" not in text


@pytest.mark.parametrize("status", [499, 403, 503])
def test_hours_without_a_success_are_one_alert(status):
    requests = [(t, status if t > at(5, 14) else 200) for t in moments(6)]
    incident, text = only_incident(narrative.read_log(access(requests)))
    failed = sum(one[1] != 200 for one in requests)
    assert (incident.severity, incident.over) == ("alert", False)
    assert "no request succeeded for" in text and f"though {failed} came" in text
    assert is_recounted(incident, "unserved", amount=1, start=-(10**11))


@pytest.mark.parametrize(("status", "severity"), [(499, "alert"), (404, "note")])
def test_abandoned_requests_are_an_alert_and_a_scanner_is_not(status, severity):
    burst = [(at(5, 12, second=3 * n), status) for n in range(80)]
    incident, text = only_incident(
        narrative.read_log(access([(t, 200) for t in moments(6)] + burst))
    )
    assert (incident.severity, "80 abandoned requests" in text) == (severity, status == 499)


_ISO = "{t:%Y-%m-%dT%H:%M:%SZ}"
TIMED = [
    NGINX + " rt={s:.3f} uct=0.001",
    NGINX + " {s:.3f}",
    NGINX + ' "-" {s:.3f} 0.001',
    NGINX + " request_time={s:.3f}",
    _ISO + " INFO GET {path} {status} {ms}ms",
    _ISO + " INFO GET {path} {status} in {s:.3f} s",
    '{{"time":"' + _ISO + '","method":"GET","path":"{path}","status":{status},"duration_ms":{ms}}}',
    "time=" + _ISO + " method=GET path={path} status={status} latency={ms}000µs",
    _ISO
    + " lb haproxy[1]: 10.0.0.1:5 f b/s 0/0/1/2/{ms} {status} 9 - - ---- "
    + '1/1/1/1/0 0/0 "GET {path} HTTP/1.1"',
]


@pytest.mark.parametrize("layout", TIMED)
def test_slow_requests_are_an_alert_with_their_own_span(layout):
    times = moments(5)
    slow = [t for t in times if at(4, 10) < t < at(4, 15)]
    log = narrative.read_log(access([(t, 200, 8.0 if t in slow else 0.04) for t in times], layout))
    incident, text = only_incident(log)
    assert f"{len(slow)} requests took a median of 8 s, against a usual 0.04 s" in text
    assert (incident.severity, incident.over) == ("alert", True)
    assert [one.replace(tzinfo=None) for one in (incident.start, incident.end)] == [
        slow[0],
        slow[-1],
    ]
    assert is_recounted(incident, "slow", amount=1, took=1, usual_took=1)


def test_a_unit_or_a_duration_is_never_guessed():
    requests = [(t, 200, 8.0 if t > at(4, 10) else 0.04) for t in moments(5)]
    _, text = only_incident(narrative.read_log(access(requests, NGINX + " duration={ms}")))
    assert "8,000, against a usual 40, in the log's own unit" in text
    assert not narrative.incidents(narrative.read_log(access(requests, NGINX + " {ms}")))


def test_one_slow_route_is_told_and_a_long_tail_is_not():
    random = np.random.default_rng(0)
    paths = ["/pay", "/list", "/home", "/help"]
    calm = [
        (t, 200, random.lognormal(-2, 1.3), paths[n % 4]) for n, t in enumerate(moments(5, 2000))
    ]
    assert not narrative.incidents(narrative.read_log(access(calm, TIMED[0])))
    slow = [(t, 200, s + 9 * (p == "/pay" and t > at(4, 20)), p) for t, _, s, p in calm]
    incident, _ = only_incident(narrative.read_log(access(slow, TIMED[0])))
    assert (incident.facts[0].kind, incident.facts[0].label) == ("slow", "GET /pay 2xx")


def test_usual_is_what_most_days_have_and_the_quote_has_the_commonest_status():
    outage = [(at(1, 9, second=n), 502) for n in range(90)]
    today = [(at(6, 9, second=4 * n), 504 if n else 502) for n in range(25)]
    story = last_day(narrative.read_log(access([(t, 200) for t in moments(7)] + outage + today)))
    assert "where most days have none" in story.text and '" 504”' in story.text


def test_a_failure_that_two_logs_record_counts_once(tmp_path):
    failed = [at(4, 9, second=7 * n) for n in range(30)]
    errors = (f"{t:%Y/%m/%d %H:%M:%S} [error] 3#3: upstream timed out" for t in failed)
    requests = [(t, 200) for t in moments(5)] + [(t, 504) for t in failed]
    log = files(tmp_path, access_log=access(requests), error_log="\n".join(errors).encode())
    incident, text = only_incident(log)
    assert text.count("burst") == 1 and "the incident had 30 failed requests from" in text
    assert "60" not in last_day(log).paragraphs[-1].partition("includes")[2]
    assert is_recounted(incident, "toll", start=1, end=1)
    assert not dataclasses.replace(incident.claims[-1], counts={"failed_request": 60}).holds()


def joined(own):
    return "\n".join(sorted(own)).encode()


def test_each_file_keeps_its_own_silences_across_rotation(tmp_path):
    web = [one for one in traffic(6, seed=1) if one < at(5, 7).isoformat()]
    old, new = ([one for one in web if (one > at(3).isoformat()) == own] for own in (False, True))
    queue = joined(lines(moments(6), "INFO", "polled {n}"))
    log = files(tmp_path, web_log_1=joined(old), web_log=joined(new), queue_log=queue)
    incident, text = only_incident(log)
    assert (incident.severity, incident.over) == ("alert", False)
    assert incident.subject == str(tmp_path / "web.log") and "has been silent for 16 hours" in text


def test_a_dead_host_is_an_alert_and_one_that_was_replaced_is_not():
    early, late = (
        [x for x in traffic(8, seed=1) if (x > at(7, 6).isoformat()) == own] for own in (0, 1)
    )
    steady = ("web1", traffic(8))
    incident, text = only_incident(narrative.read_log(hosts(steady, ("web2", early))))
    assert (incident.severity, incident.subject) == ("alert", "web2")
    assert text.startswith("The host “web2” has been silent") and incident.title[:5] == "web2,"
    assert not narrative.incidents(
        narrative.read_log(hosts(steady, ("web2", early), ("web3", late)))
    )


@pytest.mark.parametrize(
    "trace",
    [
        'Traceback (most recent call last):\n  File "a.py", line 2, in f\nKeyError: 7',
        "java.lang.IllegalStateException: no\n\tat a.B.c(B.java:1)\nCaused by: KeyError: 7",
    ],
)
def test_a_traces_commonest_exception_is_named(trace):
    crashes = lines([at(5, 9, second=n) for n in range(1, 15)], "ERROR", f"job died\n{trace}")
    odd = lines([at(5, 9)], "ERROR", "job died\nTraceback (most recent call last):\nOSError: x")
    incident, text = only_incident(read(traffic(6), odd, crashes))
    assert "with the exception “KeyError: 7”" in text
    assert incident.facts[0].exception == "KeyError: 7"


def test_a_secret_in_an_exception_stays_masked():
    crash = lines([at(5, 9)], "FATAL", "died\nTraceback (x):\nValueError: password=hunter2-made-up")
    story = last_day(read(traffic(6), crash))
    assert "ValueError" in story.text and "hunter2" not in str(story.to_dict())


def test_a_days_rise_has_its_own_span():
    errors = [at(day, 4 + day) for day in range(9)] + [at(8, 15, 25 * n) for n in range(12)]
    errors[8] = at(8, 0, 30)
    fact, _ = last_day(read(traffic(9), lines(errors, "ERROR", "card {n} declined"))).facts
    assert (fact.kind, fact.start, fact.end) == ("trend", at(8, 15), at(8, 19, 35))


def test_one_outage_is_one_incident_and_two_spells_are_two():
    def outage(*starts):
        times = [at(7, 9, start, 10 * n) for start in starts for n in range(180)]
        return read(traffic(8), lines(times, "ERROR", "db down {n}"))

    incident, text = only_incident(outage(0, 50))
    assert "360 errors from 9:00 AM to 10:19 AM. It is over." in text and incident.subject == "app"
    assert len(narrative.incidents(outage(0, 240))) == 2


@pytest.mark.parametrize("days", [1, 8])
def test_an_incident_with_many_long_signs_is_short_and_keeps_its_facts(days):
    names = ["alpha", "bravo", "delta", "gamma", "kappa", "omega"]
    bursts = [
        lines(
            [at(days - 1, 9, index, n) for n in range(30)],
            "ERROR",
            f"{name} " * (index + 1) + "a b " * 60 + "\nValueError: " + "c d " * 60,
        )
        for index, name in enumerate(names)
    ]
    incident, text = only_incident(read(traffic(days), *bursts))
    assert "180 errors" in text and sum(fact.kind == "burst" for fact in incident.facts) == 6
