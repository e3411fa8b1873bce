"""Microplanning (§5.3): the words of a log's stories and incidents."""

# Each of these adds its words to the style.
from narrative.writing.events import discourse, frame, pauses, tallies
from narrative.writing.events.voice import STYLE, Voice

__all__ = ["STYLE", "Voice", "discourse", "frame", "pauses", "tallies"]
