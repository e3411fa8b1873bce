"""Small metrics whose every value is known."""

import dataclasses

import numpy as np

from narrative.reading import Series

MONDAY = np.datetime64("2024-03-04", "us")


def series(values, minutes=60, name="load", **details):
    times = MONDAY + np.arange(len(values)) * np.timedelta64(minutes, "m")
    details = {"times": times, "resolution": "day" if minutes >= 1440 else "minute", **details}
    return Series(name=name, values=np.array(values, float), **details)


def office(days=21, seed=0):
    """[days, 24]: about 100 by night, up to 700 from 6 to 8 AM, and back from 6 to 8 PM."""
    day = np.interp(np.arange(24), [6, 8, 18, 20], [100, 700, 700, 100])
    return day[None] + np.random.default_rng(seed).integers(-9, 10, (days, 24))


def without(one, rows):
    kept = np.ones(len(one), bool)
    kept[rows] = False
    return dataclasses.replace(one, values=one.values[kept], times=one.times[kept])


def unusual(stories):
    """The labels of the facts, by the date of their period."""
    return {
        str(story.date): [fact["label"] for fact in story.facts if fact["kind"] != "instead"]
        for story in stories
        if story.unusual
    }
