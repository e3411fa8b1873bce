"""Tells an event log's routine and what broke it, in English or French. See docs/narratives.md.

After Vaudry and Lapalme, *Placing mined clues on causality at the heart of narrative planning*.
"""

from narrative.data.log import EventLog
from narrative.errors import InputError
from narrative.mining.routine import Routine, mine
from narrative.reading import read_log
from narrative.showing.results import Incident, Overview, Result, Story
from narrative.telling.path import incidents, narrate, overview

__all__ = [
    "EventLog",
    "Incident",
    "InputError",
    "Overview",
    "Result",
    "Routine",
    "Story",
    "incidents",
    "mine",
    "narrate",
    "overview",
    "read_log",
]
