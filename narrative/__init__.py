"""Tells an event log's routine and what broke it, in English or French. See docs/narratives.md.

After Vaudry and Lapalme, *Placing mined clues on causality at the heart of narrative planning*.
"""

import sys

from narrative.entry import incidents, narrate, overview
from narrative.errors import InputError
from narrative.log import EventLog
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

# The first release's manual names these modules by the places that they had then.
for _name, _place in {
    "knowledge": "history.knowledge",
    "periods": "history.periods",
    "network": "planning.network",
    "selection": "planning.selection",
    "thread": "planning.thread",
    "structuring": "planning.structuring",
    "paper_planning": "planning.paper",
    "reading.conventions": "reading.values.conventions",
}.items():
    _parent, _, _leaf = f"narrative.{_name}".rpartition(".")
    sys.modules[f"narrative.{_name}"] = _module = sys.modules[f"narrative.{_place}"]
    setattr(sys.modules[_parent], _leaf, _module)
