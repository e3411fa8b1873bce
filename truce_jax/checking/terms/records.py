"""Records that are copied with changes many times for each sentence."""

from typing import Any, Self


class Record:
    def having(self, **fields: Any) -> Self:
        """As `dataclasses.replace`, which is about three times as slow."""
        copy = object.__new__(type(self))
        copy.__dict__ = self.__dict__ | fields
        return copy
