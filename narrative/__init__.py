"""Tells an event log's routine and what broke it, in English or French. See docs/narratives.md.

After Vaudry and Lapalme, *Placing mined clues on causality at the heart of narrative planning*.
"""

from typing import TYPE_CHECKING

from narrative.exports import on_first_use

if TYPE_CHECKING:
    from narrative.data.log import EventLog as EventLog
    from narrative.errors import InputError as InputError
    from narrative.mining.routine import Routine as Routine
    from narrative.mining.routine import mine as mine
    from narrative.reading import read_log as read_log
    from narrative.showing.results import Incident as Incident
    from narrative.showing.results import Overview as Overview
    from narrative.showing.results import Result as Result
    from narrative.showing.results import Story as Story
    from narrative.telling.path import incidents as incidents
    from narrative.telling.path import narrate as narrate
    from narrative.telling.path import overview as overview

_EXPORTS = {
    "data.log": "EventLog",
    "errors": "InputError",
    "mining.routine": "Routine mine",
    "reading": "read_log",
    "showing.results": "Incident Overview Result Story",
    "telling.path": "incidents narrate overview",
}
__all__, __getattr__, __dir__ = on_first_use(__name__, _EXPORTS)
