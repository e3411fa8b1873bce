"""Microplanning (§5.3): the words of a log's stories and incidents."""

# Each of these adds its words to the writer.
from narrative.writing.events import discourse, frame, pauses, tallies
from narrative.writing.events.voice import Voice

__all__ = ["Voice", "discourse", "frame", "pauses", "tallies"]
