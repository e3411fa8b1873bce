"""Made-up exhibits with a chart of each kind. `name` stands for a user's label."""

import datetime

import numpy as np

from narrative.showing.charts import Band, Counts, Curves, Days, Layer, Line, Path, Paths, Row, Rows
from narrative.showing.results import Result
from narrative.writing.sentences import Level, Mark, Named, Sentence, Span

DAY = np.datetime64("2024-03-01T00:00", "us")
HOUR = np.timedelta64(60, "m")


def exhibit(kind, title, chart, *sentences, **details):
    return Result(kind=kind, title=title, body=[sentences], charts=lambda: [chart], **details)


def series(name="Zimbabwe", seed=0, points=3000, **details):
    x = np.datetime64("2001-01-01") + np.arange(points)
    y = np.round(100 * np.exp(np.random.default_rng(seed).normal(0.001, 0.02, points).cumsum()), 2)
    first, low, high, last = (
        Mark(x[n], y[n], f"{y[n]:,g}") for n in (0, y.argmin(), y.argmax(), -1)
    )
    phases = [Span(x[0], x[points // 3], "fall"), Span(x[points // 3], x[-1], "rise")]
    return exhibit(
        "series",
        name,
        Curves(lines=[Line(x, y)], spans=phases, unit="$", log=True, resolution="day"),
        Sentence(f"{name} went from {first.label} to {low.label}.", (first, low, phases[0])),
        Sentence(f"It reached {high.label}, and ended at {last.label}.", (high, last, phases[1])),
        subject=name,
        **details,
    )


def metric(day=0, name="cpu", **details):
    start = DAY + 24 * day * HOUR
    x = start + np.arange(48) * HOUR // 2
    usual = 50 - 30 * np.cos(np.arange(48) * np.pi / 24)
    y = np.where((np.arange(48) > 12) & (np.arange(48) < 24), 8.0, usual + np.sin(np.arange(48)))
    chart = Curves(
        lines=[Line(x, y), Line(x, usual, role="usual")],
        band=Band(x, usual - 6, usual + 6),
        extent=(start, start + 24 * HOUR),
        unit="%",
    )
    ends = x[13], x[24]
    fell = (Span(*ends, "alert"), Level(*ends, 8.0, "8%"), Level(*ends, 68.0, "68%", usual=True))
    return exhibit(
        "period",
        f"{name}, {start.item().date()}",
        chart,
        Sentence("From 6:30 AM to noon, it averaged 8% against a usual 68%.", fell),
        Sentence(f"{name} peaked at 80.6%.", (Mark(x[y.argmax()], y.max(), "80.6%"),)),
        subject=name,
        start=start.item(),
        date=start.item().date(),
        own_keys=lambda: {"period": "day"},
        **details,
    )


def table(name="AAPL", **details):
    x = np.arange(1990, 2020).astype(str).astype("datetime64[Y]")
    values = 1e9 * np.exp(np.random.default_rng(1).normal(0.05, 0.1, (60, 30)).cumsum(1))
    values = values[np.argsort(-values[:, -1])]
    names = [name, *(f"s{n}" for n in range(58)), "ADBE"]
    lines = [
        Line(x, y, own, "main" if own in (name, "ADBE") else "crowd")
        for own, y in zip(names, values, strict=True)
    ]
    return exhibit(
        "comparison",
        "60 series",
        Curves(lines=lines, log=True, resolution="year"),
        Sentence(f"{name} leads.", (Mark(x[-1], values[0, -1], "17.1 billion", name),)),
        Sentence("ADBE went another way.", (Named(("ADBE",)),)),
        Sentence("Most fell in 2009.", (Span(x[18], x[19]),)),
        **details,
    )


def case(name="Triage", **details):
    at = DAY + np.array([1, 5, 30, 31]) * HOUR
    rows = [
        Row("Registration", at[:1]),
        Row(name, at[1:3], at[1:3] + HOUR, usual=[(at[0], at[1], 0.5)]),
        Row("Release", at[:0]),
    ]
    return exhibit(
        "case",
        "Case T7",
        Rows(start=at[0], end=at[3], rows=rows),
        Sentence(
            f"{name} came at 5 AM.", (Mark(at[1], on=name), Span(at[1], at[1] + HOUR, on=name))
        ),
        Sentence("There was no release.", (Named(("Release",)),)),
        subject="T7",
        **details,
    )


def person(name="Sleeping", **details):
    days = DAY + 24 * HOUR * np.arange(120)
    late = np.random.default_rng(2).integers(0, 60, 120).astype("timedelta64[m]")
    rows = [
        Row(name, days + 22 * HOUR + late, days + 31 * HOUR + late[::-1]),
        Row("Lunch", days + 12 * HOUR + late, days + 13 * HOUR + late),
        Row("Toilet", (days + 3 * HOUR + late)[70:]),
    ]
    return exhibit(
        "overview",
        "Anna",
        Days(rows=rows),
        Sentence(f"{name} starts at about 10:30 PM.", (Named((name,)),)),
        Sentence("Night trips began in May.", (Named(("Toilet",)), Span(days[70], days[-1]))),
        **details,
    )


def process(name="Resolve", **details):
    main = ("Assign", "Take in charge", name, "Close")
    paths = [
        Path(main, 2366, (60.0, 7200.0, 30 * 86400.0)),
        Path(("Assign", "Take in charge", "Wait", name, "Close"), 552, (9.0, 80.0, 9e5, 2e6)),
    ]
    return exhibit(
        "overview",
        "Tickets",
        Paths(paths=paths, total=4580),
        Sentence("Half of the cases take one path.", (Named(main),)),
        Sentence("Closing waits about 30 days.", (Named((name, "Close"), wait=True),)),
        **details,
    )


def server(name="INFO", **details):
    edges = DAY + np.arange(97) * HOUR // 4
    errors = np.where((np.arange(96) >= 60) & (np.arange(96) < 66), 90, 0)
    layers = [
        Layer("FATAL", (np.arange(96) == 66).astype(int), "alert"),
        Layer("ERROR", errors, "alert"),
        Layer("WARN", np.arange(96) % 7, "note"),
        Layer(name, np.random.default_rng(3).poisson(200, 96)),
    ]
    return exhibit(
        "incident",
        "Time-outs",
        Counts(edges=edges, layers=layers, y_name="n / 15 min"),
        Sentence(
            "540 time-outs from 3 PM.", (Span(edges[60], edges[66], "alert"), Named(("ERROR",)))
        ),
        Sentence("Memory ran out at 4:30 PM.", (Mark(edges[66], on="FATAL"),)),
        start=datetime.datetime(2024, 3, 1, 15),
        **details,
    )


KINDS = (table, person, process, server, series, metric, case)
