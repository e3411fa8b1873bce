import datetime
import json
import re

import numpy as np
import pytest

import narrative
from narrative import InputError
from narrative.showing import rules as formats
from tests.trials import loghub, server_troubles

START = datetime.datetime(2024, 3, 4)  # a Monday


def at(day, hour=0, minute=0, second=0):
    return START + datetime.timedelta(days=day, hours=hour, minutes=minute, seconds=second)


def lines(times, level, message):
    return [
        f"{time.isoformat()} {level} app: {message.format(n=n)}" for n, time in enumerate(times)
    ]


def traffic(days, per_day=300, seed=0):
    seconds = np.random.default_rng(seed).integers(days * 86400, size=days * per_day).tolist()
    return lines([at(0, second=second) for second in seconds], "INFO", "served page {n}")


def read(*parts, **options):
    return narrative.read_log(
        "\n".join(sorted(one for part in parts for one in part)).encode(), **options
    )


def last_day(log, *history, **options):
    return narrative.narrate(log, *history, day="last", **options)[-1]


def kinds(told):
    return [fact.kind for fact in told.facts if fact.unusual]


TIMEOUTS = lines([at(7, 15, second=5 * n) for n in range(60)], "ERROR", "timeout on 10.0.0.9 #{n}")
FATAL = lines([at(7, 15, 6)], "FATAL", "out of memory")


def test_an_incident_in_both_languages():
    log = read(traffic(8), TIMEOUTS, FATAL)
    first, second = (log.messages.numbers[log.messages.levels == level][0] for level in (3, 4))
    assert last_day(log).paragraphs[0] == (
        "First, from 3:00 PM to 3:04 PM, there was a burst of 60 errors like “timeout on 10.0.0.9 "
        f"#0” (line {first}). That is 12 a minute, and that message had never been seen before. "
        "All of them mention “10.0.0.9”. Then, at 3:06 PM, the log recorded a message never seen "
        f"before: one fatal line, “out of memory” (line {second}). In all, the incident had one "
        "fatal line and 60 errors from 3:00 PM to 3:06 PM. It is over."
    )
    (incident,) = narrative.incidents(log, lang="fr")
    assert " ".join(incident.text.split()).startswith(
        "Alerte du lundi 11 mars 2024 à 15 h 00 D'abord, de 15 h 00 à 15 h 04, il y a eu une "
        "rafale de 60 erreurs comme"
    )
    assert (incident.start, incident.end, incident.over) == (at(7, 15), at(7, 15, 6), True)


def test_the_shared_case_leads_with_the_timeouts_and_the_fatal_line(shared_data):
    story = last_day(narrative.read_log(shared_data.parent / "cases/logs/ids.jsonl"))
    assert [(fact.label, fact.amount) for fact in story.facts[:2]] == [
        ("db timeout after <*>", 60),
        ("out of memory", 1),
    ]
    assert (story.severity, story.facts[0].start.hour) == ("alert", 15)


def test_one_new_fatal_line_outranks_a_busy_hour():
    busy = lines([at(5, 12, second=n) for n in range(3600)], "INFO", "served page {n}")
    first, second = narrative.narrate(read(traffic(8), busy, FATAL), most_unusual=2)
    assert [(one.date.day, one.severity) for one in (first, second)] == [(11, "alert"), (9, "note")]
    assert first.surprise > second.surprise


def test_planted_troubles_are_told_and_calm_days_raise_no_alert():
    random = np.random.default_rng(100)
    calm = server_troubles.calm_lines(random)
    assert "alert" not in [
        story.severity for story in narrative.narrate(server_troubles.read(calm))
    ]
    for name, trouble in server_troubles.TROUBLES.items():
        assert server_troubles.is_told(trouble, calm, random), name


def test_habits_are_no_news():
    """A batch at a drifting hour, a job that rests at weekends, and an office that does too."""
    weekdays = [day for day in range(21) if day % 7 < 5]
    batch = [at(day, 2, 7 * day % 50, n) for day in range(21) for n in range(50)]
    office = [at(day, 9, 3 * n, n * n % 170) for day in weekdays for n in range(160)]
    log = read(
        lines(batch, "INFO", "copied file {n}"),
        lines([at(day, 6) for day in weekdays], "INFO", "report sent"),
        lines(office, "INFO", "served page {n}"),
    )
    assert [kinds(story) for story in narrative.narrate(log)] == [[]] * 21


def test_a_fatal_line_that_comes_every_day_is_only_a_note():
    daily = lines([at(day, 4) for day in range(8)], "FATAL", "rotation exited")
    log = read(traffic(8), daily)
    assert last_day(log).severity == "note"
    assert last_day(log, watch=["Rotation"]).severity == "alert"
    assert last_day(log, ignore=["rotation"]).severity is None


def test_now_finds_a_log_that_stopped_and_a_job_that_is_overdue():
    job = lines([at(day, 23, 59) for day in range(7)], "INFO", "backup done")
    log = read(traffic(8), job)
    assert kinds(last_day(log, now=at(7, 23, 59))) == []
    stopped = last_day(log, now=at(8, 9))
    assert (stopped.severity, kinds(stopped)) == ("alert", ["silence", "missing"])
    assert (
        "has been silent for 9 hours" in stopped.text
        and not narrative.incidents(log, now=at(8, 9))[-1].over
    )


def test_an_hourly_check_catches_a_job_that_was_due_in_the_hour_before():
    log = read(traffic(8), lines([at(day, 2, 55) for day in range(7)], "INFO", "backup done"))
    checks = [last_day(log, period="hour", now=at(7, hour, 59)) for hour in (2, 3, 4)]
    assert [story.severity for story in checks] == [None, "alert", None]


@pytest.mark.parametrize("saved", [False, True])
def test_a_job_whose_words_vary_has_still_run(saved):
    past = read(traffic(7), lines([at(day, 3) for day in range(7)], "INFO", "wrote 900 MB to /a/b"))
    today = [one for one in traffic(8) if one >= "2024-03-11"]
    log = read(today, lines([at(7, 3)], "INFO", "wrote 1.1 GB to /a/b"))
    assert kinds(last_day(log, narrative.mine(past) if saved else past)) == []


def test_a_message_that_came_at_another_level_is_not_said_to_be_absent():
    job = lines([at(day, 3) for day in range(8)], "INFO", "backup done")
    louder = [
        one.replace("INFO", "WARN") if one > "2024-03-11" else one for one in traffic(8) + job
    ]
    log = read(louder, lines([at(7, 0, n * n % 1439) for n in range(900)], "INFO", "mailed {n}"))
    assert not {"missing", "silence"} & set(kinds(last_day(log)))


def test_now_hides_later_lines_and_explains_a_wrong_year():
    log = read(traffic(8), TIMEOUTS, FATAL)
    assert last_day(log, now=at(7, 14)).severity is None
    with pytest.raises(InputError, match="--year"):
        last_day(log, now="2020-01-01")


def test_hours_and_nights():
    log = read(traffic(8), TIMEOUTS)
    hours = narrative.narrate(log, period="hour", day="2024-03-11")
    assert [story.start.hour for story in hours if story.severity] == [15]
    assert sum(story.details["events"] for story in hours) == last_day(log).details["events"]
    night = narrative.narrate(log, day_start=18, day="2024-03-10")[0]
    assert (night.start, night.end, night.severity) == (at(6, 18), at(7, 18), "alert")


@pytest.mark.parametrize("saved", [False, True])
def test_a_history_makes_a_short_log_as_well_told_as_a_long_one(saved):
    everything = sorted(
        traffic(8) + TIMEOUTS + lines([at(d, 3) for d in range(7)], "INFO", "backup")
    )
    past, today = ([one for one in everything if (one >= "2024-03-11") == own] for own in (0, 1))
    history = narrative.mine(read(past)) if saved else read(past)
    (story,) = narrative.narrate(read(today), history)
    assert kinds(story) == kinds(last_day(read(everything))) == ["burst", "missing"]
    assert (story.details["short_history"], story.details["events"]) == (None, len(today))


def test_a_month_starts_at_the_days_start():
    (story,) = narrative.narrate(read(traffic(8)), period="month", day_start=6)
    assert story.start == datetime.datetime(2024, 3, 1, 6)


def hosts(*parts):
    rows = ((*one.split(" ", 3), host) for host, own in parts for one in own)
    records = [{"time": t, "level": level, "msg": m, "host": host} for t, level, _, m, host in rows]
    return "\n".join(sorted(map(json.dumps, records))).encode()


def test_a_subject_is_a_host_or_a_source():
    stopped = [one for one in traffic(8, seed=1) if one < at(7, 6).isoformat()]
    log = narrative.read_log(hosts(("web", traffic(8)), ("db", stopped), ("web", FATAL)))
    web, db = (last_day(log, subject=name) for name in ("web", "db"))
    assert (web.subject, web.title[:4], kinds(web), kinds(db)) == (
        "web",
        "web,",
        ["event"],
        ["silence"],
    )
    assert web.details["events"] + db.details["events"] == last_day(log).details["events"]
    assert last_day(read(traffic(8), FATAL), subject="app").severity == "alert"
    with pytest.raises(InputError, match="no host or source is called 'mail'"):
        last_day(log, subject="mail")
    with pytest.raises(InputError, match="keeps no hosts"):
        last_day(log, narrative.mine(log), subject="web")
    with pytest.raises(InputError, match="name no host or source"):
        last_day(read([one.replace("app: ", "") for one in traffic(1)]), subject="app")


def test_no_option_is_dropped_in_silence():
    log = read(traffic(3))
    assert "no effect" in last_day(log, seed=1).warnings[0] and not last_day(log).warnings
    assert "not judged" in last_day(log, domain="services").warnings[-1]
    for option in ({"period": "week"}, {"day_start": 6}, {"pronouns": "it"}):
        with pytest.raises(InputError, match=f"--{next(iter(option))}"):
            narrative.overview(log, **option)


def test_a_short_log_says_so_and_tells_its_errors():
    story = last_day(read(lines([at(0, 1), at(0, 2)], "ERROR", "disk {n} failed")))
    assert (
        "too little history" in story.text
        and "2 errors like “disk 0 failed” (line 1)" in story.text
    )
    assert (story.severity, story.to_dict()["short_history"]) == ("note", 0)


def test_a_change_of_the_clocks_is_no_silence():
    utc = [at(20, second=30 * n).replace(tzinfo=datetime.UTC) for n in range(9 * 2880)]
    log = read(lines(utc, "INFO", "tick"), timezone="Europe/Paris")
    assert not narrative.incidents(log)
    assert narrative.narrate(log, day="2024-03-31")[0].details["events"] == 23 * 120


def test_the_overview_tells_a_change_and_none_where_there_is_none():
    later = lines(
        [at(8, second=977 * n + n * n % 900) for n in range(600)], "WARN", "slow query {n}"
    )
    (changed,), (steady,) = (narrative.overview(read(traffic(15), own)) for own in (later, []))
    (change,) = [fact for fact in changed.facts if fact["kind"] == "change"]
    assert (change["labels"], change["since"][:10]) == (["slow query <*>"], "2024-03-12")
    assert "change" not in [fact["kind"] for fact in steady.facts]


def test_a_logs_text_stays_text():
    log = read(lines([at(0)], "FATAL", '<script>*x*</script> [a](b) \x1b]0;t\x07 \u202e" -> y'))
    story = last_day(log)
    assert not re.search("[\x1b\x07\u202e]", story.text + story.to_dot())
    assert r"\<script\>\*x\*" in formats.markdown(story.text)
    assert "<script>*" not in story._repr_html_()


def test_a_story_keeps_what_any_story_has():
    story = last_day(read(traffic(8), TIMEOUTS, FATAL))
    plain = narrative.narrate(narrative.EventLog.from_events([START], ["tea"]))[0]
    assert isinstance(story, narrative.Story) and story.to_dict().keys() == plain.to_dict().keys()
    assert json.loads(json.dumps(story.to_dict()))["facts"][0]["rate"] == pytest.approx(
        60 / 295 * 60
    )
    assert "f0 -> f1" in story.to_dot()
    assert sum(layer.counts.sum() for layer in story.charts()[0].layers) == story.details["events"]


@pytest.mark.parametrize("name", ["Hadoop", "Linux"])
def test_quotes_and_counts_agree_with_the_file(shared_data, name):
    log = narrative.read_log(shared_data / f"raw_logs/{name}.log.gz")
    raw = log.messages.texts[0].decode().splitlines()
    labels = np.array(log.label_names)[log.labels]
    told = narrative.incidents(log)
    for quote in (quote for one in told for said in one.sentences for quote in said.evidence):
        assert quote.message.removesuffix("…") in raw[quote.to_json()["line"] - 1]
    facts = [fact for incident in told for fact in incident.facts]
    assert len(facts) > 5
    for fact in facts:
        line = raw[fact.line - 1]
        wrapped = log.messages.holders[log.messages.numbers == fact.line].any()
        assert fact.quote == (line.partition(": ")[2] if wrapped else line)[:1000]
        if fact.kind == "burst" and fact.label:
            inside = (log.starts >= np.datetime64(fact.start)) & (
                log.starts <= np.datetime64(fact.end)
            )
            numbers = log.messages.numbers[inside & (labels == fact.label)]
            assert len(numbers) == fact.amount
            for value, count in fact.get("values", {}).items():
                assert sum(value in raw[number - 1] for number in numbers) == count


def test_alerts_on_bgl(shared_data):
    hits, days, others = loghub.alerts_on_bgl(shared_data / "raw_logs/BGL.log.gz")["alerts"]
    assert hits >= 0.8 * days and others < 35
