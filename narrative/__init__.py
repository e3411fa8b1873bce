"""Tells an event log's routine and what broke it, in English or French. See docs/narratives.md.

After Vaudry and Lapalme, *Placing mined clues on causality at the heart of narrative planning*.
"""

from narrative.data.log import EventLog
from narrative.entry import incidents, narrate, overview
from narrative.errors import InputError
from narrative.mining.routine import Routine, mine
from narrative.reading import read_log
from narrative.telling.accounts import Incident, Overview
from narrative.telling.story import Story

__all__ = [
    "EventLog",
    "Incident",
    "InputError",
    "Overview",
    "Routine",
    "Story",
    "incidents",
    "mine",
    "narrate",
    "overview",
    "read_log",
]
