"""A server's log in words: period by period, as incidents, or as a whole."""

from narrative.telling.servers.entry import incidents, is_server_log, narrate, overview

__all__ = ["incidents", "is_server_log", "narrate", "overview"]
