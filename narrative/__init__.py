"""Tells what was unusual in an event log, in English or French. See docs/narratives.md.

After Vaudry and Lapalme, *Placing mined clues on causality at the heart of narrative planning*.
"""

from narrative.errors import InputError
from narrative.log import EventLog
from narrative.mining.routine import Routine, mine
from narrative.reading import read_log
from narrative.telling.narration import narrate
from narrative.telling.story import Story

__all__ = ["EventLog", "InputError", "Routine", "Story", "mine", "narrate", "read_log"]
