"""A login that succeeded after a run of failures with the same address or user."""

import re

import numpy as np

from narrative.claims.findings import Finding, alert_if
from narrative.claims.servers.requests import LateLogin
from narrative.claims.servers.values import LONGEST_TEXT
from narrative.data.log import Categories
from narrative.data.times import HOUR
from narrative.history.feed import Feed
from narrative.history.timeline import grouped
from narrative.noticing.servers.weighing import HABIT, weighed

_LEAST_FAILURES = 7  # one more than sshd allows a connection
_PAUSE = HOUR  # a judgement: failures further apart are not one run
_LOGIN = r"(?:passw|log[ _-]?[io]n|sign[ _-]?in|auth(?!or)|credential|publickey|keyboard-int)"
_REFUSAL = r"(?:fail|invalid|wrong|bad |incorrect|denied|reject|unsuccess|not )"
_FAILED = re.compile(rf"{_REFUSAL}.*{_LOGIN}|{_LOGIN}.*{_REFUSAL}|^post \S*{_LOGIN}\S* 4xx$")
_SUCCEEDED = re.compile(
    rf"(?:accepted|successful(?:ly)?) {_LOGIN}|{_LOGIN}\w*[ _](?:succe|ok\b|accepted)"
    rf"|(?:logged|signed) [io]n\b|\bauthenticated\b|session opened|^post \S*{_LOGIN}\S* [23]xx$"
)
_ADDRESS = re.compile(
    rb"(?<![\w.])(\d{1,3}(?:\.\d{1,3}){3}(?!\w|\.\d)"
    rb"|(?<!:)(?:[\da-f]{1,4}:)++(?::[\da-f]{1,4})++|(?:[\da-f]{1,4}:){7}[\da-f]{1,4})"
)
_USER = re.compile(rb"(?i)\b(?:user(?:name)?\"?[=: ] ?|for (?!user|invalid))[\"']?(\w[\w.@-]*\w)")


def late_logins(feed: Feed) -> list[Finding]:
    failed, succeeded = _logins(feed)
    # Only lines that may be part of such a run are read one by one.
    times = feed.times[failed]
    recent = failed.searchsorted(succeeded) - times.searchsorted(feed.times[succeeded] - _PAUSE)
    succeeded = succeeded[recent > 0]
    if not len(succeeded) or feed.count(failed) < _LEAST_FAILURES:
        return []
    failed = failed[failed < succeeded[-1]]
    who = _names(feed, failed)
    runs = {
        who.names[code - 1]: failed[own]
        for code, own in grouped(who.codes + 1)
        if code and feed.count(failed[own]) >= _LEAST_FAILURES
    }
    ripe = np.concatenate([np.arange(0), *(_ripe(feed, own) for own in runs.values())])
    ripe = np.append(-np.inf, np.sort(feed.times[ripe]))
    times = feed.times[succeeded]
    succeeded = succeeded[times - ripe[ripe.searchsorted(times, side="right") - 1] <= _PAUSE]
    who, found = _names(feed, succeeded), []
    for code, own in grouped(who.codes + 1):
        if code and (name := who.names[code - 1]) in runs:
            found += _after_failures(feed, name, runs[name], succeeded[own])
    return found


def _logins(feed: Feed) -> tuple[np.ndarray, np.ndarray]:
    """The positions of the log's failed logins, and of its successful ones."""
    names = [name.lower() for name in feed.templates.names]
    failed = np.array([bool(_FAILED.search(name)) for name in names]) & ~feed.ignored
    succeeded = np.array([bool(_SUCCEEDED.search(name)) for name in names]) & ~feed.ignored
    own = feed.own[feed.own.searchsorted(feed.times.searchsorted(feed.since)) :]
    codes = feed.templates.codes[own]
    return own[failed[codes]], own[(succeeded & ~failed)[codes]]


def _names(feed: Feed, positions: np.ndarray) -> Categories:
    """The address in each line, or else its user. A request's client stands before its message."""
    messages, rows = feed.messages, feed.rows[positions]
    first, said, _, last = messages.spans[rows].T
    starts = np.where(feed.outcomes[positions] > 0, first, said)
    ends = np.minimum(last, first + LONGEST_TEXT)
    names = []
    for holder, *span in np.column_stack([messages.holders[rows], starts, ends]).tolist():
        text = messages.texts[holder]
        found = _ADDRESS.search(text, *span) or _USER.search(text, *span)
        names.append(found and found[1].decode())
    return Categories.of(names)


def _ripe(feed: Feed, failed: np.ndarray) -> np.ndarray:
    """The failures that may end a run that is long enough."""
    opens = np.append(True, np.diff(feed.times[failed]) > _PAUSE)
    totals = np.cumsum(feed.counts[failed])
    before = np.maximum.accumulate(np.where(opens, totals - feed.counts[failed], 0))
    return failed[totals - before >= _LEAST_FAILURES]


def _after_failures(
    feed: Feed, name: str, failed: np.ndarray, succeeded: np.ndarray
) -> list[Finding]:
    signs, edges = [], failed.searchsorted(np.append(0, succeeded))
    for index in np.flatnonzero(np.diff(edges)).tolist():
        own, success = failed[edges[index] : edges[index + 1]], succeeded[index : index + 1]
        pauses = np.flatnonzero(np.diff(feed.times[np.append(own, success)]) > _PAUSE)
        own = own[pauses.max(initial=-1) + 1 :]
        # One attempt may write several kinds of line, so only the commonest counts.
        for _, run in feed.commonest(own, _LEAST_FAILURES)[:1]:
            sign = LateLogin.of(
                feed,
                success,
                template=int(feed.templates.codes[success[0]]),
                value=name,
                failures=feed.count(run),
                since=int(feed.times[run[0]]),
                failed=run,
            )
            signs.append(sign)
    starts = np.array([sign.start for sign in signs])
    return [
        weighed(sign, alert_if(feed.precedents(sign.start, starts) < HABIT), 1 / sign.failures, 1)
        for sign in signs
    ]
