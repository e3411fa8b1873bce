"""Reads each English sentence as a person would, and checks it against the raw points."""

import collections
import datetime
import re

import numpy as np
import pytest

import narrative
from narrative.reading import read_series
from narrative.writing.sentences import Span
from tests.narrative_tests.metrics.made_up import series
from tests.trials import planted_anomalies

N = r"(-?[\d,]*\d(?:\.\d+)?)"
T = r"((?:\w+ \d+ \w+ at )?(?:[\d:]+ [AP]M|midnight)(?: on \w+ \d+ \w+)?)"
DAY = np.timedelta64(1, "D")


class Reader:
    def __init__(self, metric, story):
        known = ~np.isnan(metric.values)
        self.times, self.values, self.date = metric.times[known], metric.values[known], story.date
        self.midnight = np.datetime64(self.date, "us")

    def time(self, words):
        clock = re.search(r"[\d:]+ [AP]M|$", words)[0] or "12 AM"
        date = self.date
        if day := re.search(r"\w+day \d+ \w+", words):
            years = (date.year - 1, date.year, date.year + 1)
            dates = [datetime.datetime.strptime(f"{day[0]} {y}", "%A %d %B %Y") for y in years]
            date = min((one.date() for one in dates), key=lambda one: abs(one - self.date))
        time = datetime.datetime.strptime(clock, "%I:%M %p" if ":" in clock else "%I %p").time()
        return np.datetime64(datetime.datetime.combine(date, time)) + DAY * (words == "midnight")

    def between(self, start, end):
        """An end at the last value takes that value in."""
        return self.values[(self.times >= start) & ((self.times < end) | (end == self.times[-1]))]

    def at(self, words):
        return self.values[self.times == self.time(words)][0]

    def span(self, sentence):
        if match := re.match(f"From {T} to {T},", sentence):
            return tuple(map(self.time, match.groups()))
        return self.midnight, self.midnight + DAY

    def check(self, sentence):
        """Gives the kind of sentence, and fails on any that it cannot read."""
        sentence = re.sub(r" per (\d+ )?(minute|hour)s?", "", sentence)
        start, end = self.span(sentence)
        own = self.between(start, end)
        if match := re.match(f"(?:“load”|The value) (averaged|totalled) {N}", sentence):
            figure = np.mean if match[1] == "averaged" else np.sum
            assert quotes(match[2], figure(own))
            end = min(end, self.times[-1] + 1) if "same part" in sentence else end
            before = self.between(start - DAY, end - DAY)
            if change := re.search(rf"{N}% (above|below) .*day before \({N}", sentence):
                ratio = figure(own) / figure(before) - 1
                assert quotes(change[3], figure(before)) and quotes(change[1], 100 * abs(ratio))
                assert (ratio > 0) == (change[2] == "above")
            elif other := re.search(f"against {N}", sentence):
                assert quotes(other[1], figure(before))
            return "figure"
        if match := re.fullmatch(rf"No value was recorded between {T} and {T}\.", sentence):
            first, last = map(self.time, match.groups())
            assert np.diff(np.searchsorted(self.times, [first, last])) == 1
            assert first in self.times and last in self.times
            return "gap"
        if match := re.search(f"stayed unchanged at {N}", sentence):
            (value,) = {*own, *self.values[self.times == end]}
            assert len(own) > 4 and quotes(match[1], value)
            return "stuck"
        if match := re.match(f"At {T}, .* (spiked to|dropped to|high, at|low, at) {N}", sentence):
            assert quotes(match[3], self.at(match[1]))
            against = sentence[match.end() :].partition(";")[0]
            others = [number(one) for one in re.findall(N, against)]
            up = match[2].startswith(("spiked", "high"))
            assert number(match[3]) > max(others) if up else number(match[3]) < min(others)
            return "spike"
        if match := re.search(f"unusually (high|low).*: it averaged {N}, ", sentence):
            assert quotes(match[2], own.mean())
            for bound in filter(
                None, re.search(f"(?:usual|expected) {N}(?: to {N})?", sentence).groups()
            ):
                assert (number(match[2]) > number(bound)) == (match[1] == "high")
            if extreme := re.search(f"with a (high|low) of {N} (?:at|on) {T}", sentence):
                assert quotes(extreme[2], own.max() if match[1] == "high" else own.min())
                assert quotes(extreme[2], self.at(extreme[3]))
            return "level"
        if match := re.search(f"usual, between {N} and {N}: .* by {N} on .* usual {N}", sentence):
            assert quotes(match[1], own.min()) and quotes(match[2], own.max())
            assert quotes(match[3], abs(np.diff(own)).mean()) and number(match[3]) > number(
                match[4]
            )
            return "erratic"
        shift = f"(?:At|On) {T}, .* shifted (up|down): it averaged {N} over the next ([^,]+)"
        if match := re.match(shift, sentence):
            parts = re.findall(r"(\d+) (hour|min)", match[4])
            minutes = sum(int(count) * (60 if unit == "hour" else 1) for count, unit in parts)
            at, length = self.time(match[1]), np.timedelta64(minutes, "m")
            assert quotes(match[3], self.between(at, at + length).mean())
            against = re.search(f"against (an expected )?{N}", sentence)
            assert against[1] or quotes(against[2], self.between(at - length, at).mean())
            assert (number(match[3]) > number(against[2])) == (match[2] == "up")
            return "shift"
        if match := re.search(rf"trended (up|down).*mean of {N} on (.*) \d+ to {N} on", sentence):
            first = self.time(match[3])
            assert quotes(match[2], self.between(first, first + DAY).mean())
            assert quotes(match[4], own.mean())
            assert (number(match[4]) > number(match[2])) == (match[1] == "up")
            return "trend"
        if match := re.match(
            f"The (value|mean) of {N}.* was the (high|low)est since the", sentence
        ):
            sign, days = (1 if match[3] == "high" else -1), self.times.astype("datetime64[D]")
            figure = np.max if match[1] == "value" else np.mean
            earlier = [
                figure(sign * self.values[days == day]) for day in np.unique(days[days < start])
            ]
            assert quotes(match[2], sign * figure(sign * own)) and figure(sign * own) > max(earlier)
            return "record"
        if match := re.search(f"stayed (?:between|at) {N}(?: and {N})?", sentence):
            assert number(match[1]) <= own.min() + 1e-9
            assert number(match[2] or match[1]) >= own.max() - 1e-9
            return "bounds"
        assert re.search(
            "ordinary|Nothing was|leaves out|recorded|starts|clocks|had left", sentence
        )
        return "remark"


def number(text):
    return float(text.replace(",", ""))


def quotes(text, value):
    return abs(number(text) - value) <= 0.5001 * 10.0 ** -len(text.partition(".")[2])


def read_back(metric, **options):
    kinds = collections.Counter()
    for story in narrative.narrate([metric], **options):
        for sentence in (one.text.replace("\u00a0", " ") for one in story.body[0]):
            try:
                kinds[Reader(metric, story).check(sentence)] += 1
            except Exception as error:
                raise AssertionError(f"{story.title}: {sentence}") from error
    return kinds


def test_every_sentence_about_simulated_metrics_is_true():
    rng, kinds = np.random.default_rng(0), collections.Counter()
    for name, minutes in zip(planted_anomalies.METRICS, (5, 30, 60, 15, 10, 60, 30), strict=True):
        metric = planted_anomalies.simulate(name, rng, 21, minutes)
        for anomaly in ("spike", "drop", "plateau", "shift", "noisy hours", "flat line", "gap"):
            planted_anomalies.plant(metric, anomaly, rng)
        kinds += read_back(metric) + read_back(metric, threshold=0.6)
    assert set(kinds) == {
        "figure",
        "gap",
        "stuck",
        "spike",
        "level",
        "erratic",
        "shift",
        "trend",
        "bounds",
        "remark",
    }


def test_the_reader_catches_a_wrong_value():
    metric = planted_anomalies.simulate("daily", np.random.default_rng(0), 14, 30)
    metric.values[300] = 900
    (story,) = narrative.narrate([metric], most_unusual=1)
    (sentence,) = (one.text for one in story.body[0] if "spiked" in one.text)
    assert Reader(metric, story).check(sentence) == "spike"
    with pytest.raises(AssertionError):
        Reader(metric, story).check(sentence.replace("900", "901"))


def test_the_taxi_is_told_truly_and_its_five_known_events_lead(shared_data):
    (metric,) = read_series(shared_data / "series" / "nab_nyc_taxi.csv")
    kinds = read_back(metric)
    assert kinds["level"] and kinds["record"]
    top = {str(story.date): story for story in narrative.narrate([metric], most_unusual=10)}
    assert {"2014-11-01", "2014-11-27", "2014-12-25", "2015-01-01", "2015-01-27"} <= set(top)
    assert [fact["label"] for fact in top["2015-01-01"].facts if fact["start"]] == ["high", "low"]
    (repeated,) = narrative.narrate([metric], day="2014-11-02")
    assert repeated.severity != "alert" and repeated.facts[0]["label"] == "clock change"


def test_the_shift_of_a_real_server_is_told_truly_and_once(shared_data):
    (metric,) = read_series(shared_data / "series" / "nab_ec2_cpu.csv")
    assert read_back(metric)["shift"] == 1
    shift = narrative.incidents([metric])[-1]
    assert [fact["label"] for fact in shift.facts] == ["shift up"]
    assert (shift.start.isoformat(), shift.over) == ("2014-04-15T00:45:00", False)
    shaded = [one for one in shift.sentences[0].marks if isinstance(one, Span)]
    assert [(one.start, one.kind) for one in shaded] == [(shift.start, "alert")]


def test_heavy_tails_raise_at_most_one_alert_in_a_hundred_days():
    found = (planted_anomalies.false_alarms(noise, seed=0) for noise in planted_anomalies.HEAVY)
    total = sum(found, collections.Counter())
    assert total["alert"] <= total["days"] / 100


def test_the_ranking_is_no_worse_than_distance_from_an_hourly_median():
    metrics, anomalies = planted_anomalies.METRICS, planted_anomalies.ANOMALIES
    cases = [(metrics[n % len(metrics)], one) for n, one in enumerate(anomalies * 2)]
    hits = sum(planted_anomalies.compare(cases, seed=0).values(), collections.Counter())
    assert hits["narrated"] >= max(hits["mean distance"], hits["largest distance"])
    assert hits["narrated"] >= 0.8 * len(cases)


@pytest.mark.parametrize("seed", range(24))
def test_ragged_metrics_are_told_with_any_options(seed):
    rng = np.random.default_rng(seed)
    count, step = rng.choice([1, 2, 9, 60, 250]), rng.choice([1, 300, 3600, 25_000, 86_400, 10**6])
    offsets = np.cumsum(rng.choice([0, 1, 1, 1, 1, 1, 1, 2, 9], count) * step)
    times = np.datetime64("1969-12-01", "us") + offsets.astype("timedelta64[s]")
    values = [rng.standard_cauchy(count), rng.poisson(0.2, count), np.sin(offsets / 13_751)]
    metrics = [
        series(v, times=times, resolution="second", name=str(n)) for n, v in enumerate(values)
    ]
    metrics[0].values[1:][rng.random(count - 1) < 0.1] = np.nan
    options = {"earlier_only": seed % 3 == 0, "lang": ["en", "fr"][seed % 2], "threshold": 0.5}
    if step <= 3600:
        options |= {"period": [None, "day", "week", "month"][seed // 3 % 4]}
    stories = narrative.narrate(metrics, aggregate="mean", **options)
    assert sum(story.to_dict()["points"] for story in stories) == sum(
        np.isfinite(metric.values).sum() for metric in metrics
    )
    now = str(times[-1] + np.timedelta64(int(step * rng.choice([0.5, 30, 4000])), "s"))
    later = narrative.narrate(metrics, metrics, day="last", now=now, **options)
    for story in (*stories, *later, *narrative.incidents(metrics, **options)):
        assert story.to_dict() and story.charts()
        assert story.paragraphs[0].endswith(".") and not re.search(r"\bnan\b|[{}]", story.text)
        assert np.isfinite(story.surprise) and story.surprise >= 0
