"""Overviews: every figure against pandas, and changes told only where there are some."""

import dataclasses
import datetime
import gzip
import json
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import narrative
from narrative.analysis.shifts import find_shift
from narrative.claims.findings import Finding
from narrative.claims.overviews.person import NoHabit
from narrative.claims.overviews.scopes import OverviewClaim
from narrative.writing.sentences import Span
from tests.narrative_tests.logs import at, clockwork, household, log_of, random_log
from tests.simulators import seeded_logs
from tests.trials import lasting_changes

NOCTURIA = "cases/logs/nocturia_26_weeks.csv"


def facts_of(overview, kind):
    return [fact for fact in overview.to_dict()["facts"] if fact["kind"] == kind]


def helpdesk(folder):
    """Parsed without the product's reader."""
    with gzip.open(folder / "helpdesk.xes.gz") as file:
        traces = ElementTree.parse(file).getroot().iterfind("{*}trace")
    rows = []
    for number, trace in enumerate(traces):
        for event in trace.iterfind("{*}event"):
            values = {field.get("key"): field.get("value") for field in event}
            rows.append(values | {"case": number})
    table = pd.DataFrame(rows).rename(columns={"concept:name": "step", "time:timestamp": "time"})
    return table.assign(time=pd.to_datetime(table.time, utc=True).dt.tz_localize(None))


def sepsis(folder):
    table = pd.read_csv(folder / "sepsis.csv", sep=";", keep_default_na=False, dtype=str)
    table.columns = ["case", "step", "time", *table.columns[3:]]
    return table.assign(time=pd.to_datetime(table.time))


def with_cases(events):
    """The events with their waits, and each case's path, duration and first date."""
    by_case = events.groupby("case", sort=False)
    events = events.assign(
        before=by_case.step.shift(),
        wait=by_case.time.diff().dt.total_seconds(),
        began=by_case.time.transform("min").dt.normalize(),
    )
    seconds = (by_case.time.max() - by_case.time.min()).dt.total_seconds()
    return events, by_case.step.agg(tuple), seconds, by_case.time.min().dt.normalize()


def figures_by_pandas(fact, events, paths, seconds, began):
    """What each of a fact's figures should be."""
    labels = tuple(fact["labels"])
    pair = events[(events.before == labels[0]) & (events.step == labels[-1])] if labels else None
    has = paths.map(lambda path: bool(labels) and labels[0] in path)
    repeats = paths.map(lambda p: p.count(labels[0]) > 1 if labels else len(set(p)) < len(p))
    match fact["kind"]:
        case "extent":
            dates = {"start": str(events.time.min().date()), "end": str(events.time.max().date())}
            return {"events": len(events), "cases": len(paths), "paths": paths.nunique(), **dates}
        case "path":
            takes = paths.map(labels.__eq__)
            own = events[events.case.isin(takes.index[takes])]
            waits = own.groupby(own.groupby("case").cumcount()).wait.median().tolist()[1:]
            return {"cases": takes.sum(), "share": takes.mean(), "waits": waits}
        case "step" | "rework":
            chosen = has if fact["kind"] == "step" else repeats
            return {"cases": chosen.sum(), "share": chosen.mean()}
        case "duration":
            return dict(
                zip(("low", "median", "high"), seconds.quantile([0.1, 0.5, 0.9]), strict=True)
            )
        case "wait":
            figures = pair.wait.agg(["count", "median", "mean"]).to_dict()
            return figures | {"share": pair.wait.sum() / seconds.sum()}
        case "slow_segment":
            ((column, value),) = fact["segment"].items()
            held = events[events[column] != ""].groupby("case")[column].agg(set)
            inside = seconds.index.isin(held.index[held == {value}])
            beyond = (seconds - seconds.median()).clip(lower=0)
            medians = {"median": seconds[inside].median(), "others": seconds[~inside].median()}
            excess = beyond[inside].sum() / beyond.sum()
            return {"cases": inside.sum(), "share": inside.mean(), "excess": excess, **medians}
    sides = {}
    for side in ("before", "after"):
        first, last = pd.Timestamp(fact[f"{side}_start"]), pd.Timestamp(fact[f"{side}_end"])
        inside = began.between(first, last)
        sides[side] = {
            "share": has[inside].mean(),
            "rework": repeats[inside].mean(),
            "duration": seconds[inside].median(),
            "arrivals": inside.sum() / ((last - first).days + 1),
            "wait": labels and pair.wait[pair.began.between(first, last)].median(),
        }[fact["measure"]]
    return sides


@pytest.mark.parametrize(("file", "read"), [("helpdesk.xes.gz", helpdesk), ("sepsis.csv", sepsis)])
def test_every_figure_agrees_with_pandas(shared_data, file, read):
    events = read(shared_data / "events").sort_values("time", kind="stable")
    (overview,) = narrative.overview(narrative.read_log(shared_data / "events" / file))
    tables = with_cases(events)
    for fact in overview.to_dict()["facts"]:
        expected = figures_by_pandas(fact, *tables)
        numeric = {key for key, value in fact.items() if type(value) in (int, float)}
        assert numeric - {"probability", "rank"} <= set(expected), fact
        for key, value in expected.items():
            assert fact[key] == (value if isinstance(value, str) else pytest.approx(value)), fact
    by_case = events.groupby("case")
    assert facts_of(overview, "path")[0]["cases"] == tables[1].value_counts().max()
    waited = by_case.time.diff().groupby([by_case.step.shift(), events.step]).sum()
    assert tuple(facts_of(overview, "wait")[0]["labels"]) == waited.idxmax()
    if read is helpdesk:
        for words in (
            "2,366 (52%)",
            "median of 30 days",
            "54% of new cases passed through “Wait”, up from 21%",
        ):
            assert words in overview.text
        assert facts_of(overview, "change")[0]["labels"] == ["Wait"]


@pytest.mark.parametrize("domain", ["adl", None])
def test_rising_night_trips_are_told_by_the_month(shared_data, domain):
    log = narrative.read_log(shared_data.parent / NOCTURIA)
    (overview,) = narrative.overview(log, domain=domain)
    assert "83 times, after a gradual rise from 22 in March 2024" in overview.text
    assert facts_of(overview, "change")[0]["labels"] == ["bed_to_toilet"]
    (told,) = (one for one in overview.sentences if "83 times" in one.text)
    (shaded,) = (one for one in told.marks if isinstance(one, Span))
    change = facts_of(overview, "change")[0]
    assert str(shaded.start.date()) == str(change["change_start"])
    assert str(shaded.end.date()) == str(change["change_end"])


def test_the_usual_day_comes_in_time_order_and_weekends_apart():
    log = household(84)
    (overview,) = narrative.overview(log, domain="adl")
    places = [
        overview.text.index(words)
        for words in ("gets up", "breakfast", "lunch", "dinner", "to bed")
    ]
    assert places == sorted(places)
    lunches = log.starts[log.labels == log.label_names.index("Lunch")]
    (lunch,) = (fact for fact in facts_of(overview, "habit") if fact["labels"] == ["Lunch"])
    hours = (lunches - lunches.astype("M8[D]")) / np.timedelta64(1, "s")
    assert lunch["median"] == pytest.approx(np.median(hours), abs=60)
    longer = next(
        f
        for f in facts_of(overview, "weekend")
        if f["labels"] == ["Sleeping"] and f["measure"] == "duration"
    )
    assert longer["weekend"] - longer["weekdays"] == pytest.approx(1800, abs=600)
    assert overview.paragraphs[-1] == "No lasting change was found."


def test_a_step_is_told_with_its_date_and_an_episode_is_not():
    def changes(days):
        extra = [(day, hour, "backup") for day in days for hour in (13, 14)]
        return facts_of(narrative.overview(log_of(clockwork(100) + extra))[0], "change")

    (step,) = changes(range(60, 100))
    assert (step["time"], step["before"], step["after"]) == (str(at(60, 0).date()), 1, 3)
    assert not changes(range(40, 62))


def test_what_had_happened_on_a_day_covered_in_part_is_not_called_new():
    events = clockwork(100)[3:] + [(day, 13, "scan") for day in range(60, 100)]
    new, known = (narrative.overview(log_of(events + more))[0] for more in ([], [(0, 21, "scan")]))
    assert new.text.endswith("which had not happened before.")
    assert known.text.endswith("before, except on days that the log covers only in part.")


def test_a_count_for_the_night_leaves_out_the_day():
    events = [(day, hour, "Sleeping", 4) for day in range(60) for hour in (22, 26.6)]
    events += [(day, hour, "Toileting") for day in range(60) for hour in (26.1, 26.2)]
    events += [(day, h, "Toileting") for day in range(30, 60) for h in (26.3, 26.4, 26.5, 39)]
    events += clockwork(61)
    (change,) = facts_of(narrative.overview(log_of(events), domain="adl")[0], "change")
    assert (change["per"], change["before"], change["after"]) == ("night", 2, 5)


@pytest.mark.parametrize(
    ("make", "change", "domain"),
    [
        (seeded_logs.home, "an hour less sleep", "adl"),
        (seeded_logs.process, "a wait twice as long", None),
    ],
)
def test_planted_changes_are_told_and_none_is_invented(make, change, domain):
    assert lasting_changes.told(make, change, range(10), domain) >= 9
    assert lasting_changes.told(make, None, range(20), domain) <= 1


@pytest.mark.parametrize("kind", ["normal", "sparse", "alike"])
def test_the_chance_of_a_shift_is_not_understated(kind):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(400, 122))
    if kind == "alike":
        values = values[:, 2:] + values[:, 1:-1] + values[:, :-2]
    values = values > 1.7 if kind == "sparse" else values
    assert sum(bool(find_shift(row, shortest=10, level=0.02)) for row in values) <= 0.03 * 400


@pytest.mark.parametrize("seed", range(16))
def test_any_log_has_an_overview_and_incidents_in_both_languages(seed):
    log = random_log(seed, subjects=(1, 2, 60, 1)[seed % 4], most=(30, 900)[seed > 3])
    options = {"domain": "adl" if seed % 3 else None, "period": "case" if seed % 4 == 2 else None}
    options["now"] = log.starts[-1].item() + (at(9, 0) - at(0, 0)) if seed % 5 < 2 else None
    for tell in (narrative.overview, narrative.incidents):
        for english, french in zip(
            *(tell(log, lang=lang, **options) for lang in ("en", "fr")), strict=True
        ):
            dicts = [
                json.dumps(one.to_dict() | {"text": "", "sentences": ""}, allow_nan=False)
                for one in (english, french)
            ]
            assert dicts[0] == dicts[1]
            assert not re.search(r"[{}]|  | [,.)]|,[,.]|\bnan\b", english.text + french.text)


def test_each_kind_of_claim_fails_when_a_figure_is_falsified(shared_data):
    process = seeded_logs.process(0, "a wait twice as long").log
    extra = [(day, hour, "backup") for day in range(60, 100) for hour in (13, 14)]
    told = [
        *narrative.overview(household(84), domain="adl"),
        *narrative.overview(log_of(clockwork(100) + extra)),
        *narrative.overview(narrative.read_log(shared_data.parent / NOCTURIA), domain="adl"),
        *narrative.overview(process, now=process.starts[-1].item() + datetime.timedelta(30)),
        *narrative.overview(narrative.read_log(shared_data / "events/sepsis.csv")),
    ]
    claims = [one for text in told for one in text.claims if isinstance(one, OverviewClaim)]
    claims = {type(claim): claim for claim in claims}.values()
    assert len(claims) == 15
    for claim in claims:
        assert claim.evidence()
        for name, value in claim.stated().items():
            if type(value) in (int, float):
                wrong = value * 2 + 1
            elif name in ("start", "end", "after_start"):
                wrong = value - datetime.timedelta(40)
            elif name in ("direction", "worst"):
                wrong = "down" if value == "up" else "up"
            else:
                continue
            assert not dataclasses.replace(claim, **{name: wrong}).holds(), (claim, name)


def test_remarks_on_what_was_not_found_can_fail():
    extra = [(day, hour, "backup") for day in range(60, 100) for hour in (13, 14)]
    changed = narrative.overview(log_of(clockwork(100) + extra))[0].claims
    *_, alike, unchanged = narrative.overview(log_of(clockwork(100)))[0].claims
    assert not dataclasses.replace(unchanged, found=[*map(Finding, changed)]).holds()
    assert not dataclasses.replace(alike, days=alike.days[:5]).holds()
    assert not NoHabit(scope=changed[0].scope, codes=[0]).holds()


def test_a_seed_varies_the_words_and_pronouns_for_cases_get_a_warning():
    log = seeded_logs.process(0, "a wait twice as long").log
    told = [narrative.overview(log, seed=seed, pronouns="she")[0] for seed in range(4)]
    assert len({one.text for one in told}) > 1 and told[0].facts == told[3].facts
    assert "--pronouns has no effect" in told[0].warnings[0]


@pytest.mark.parametrize("options", [{"period": "week"}, {"subject": "T1"}])
def test_an_overview_of_cases_covers_them_all(options):
    with pytest.raises(narrative.InputError, match="Drop"):
        narrative.overview(seeded_logs.process(0, cases=20).log, **options)
