"""What the user has said about how to read a file."""

import dataclasses
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from narrative.data.zones import zone_named
from narrative.errors import InputError
from narrative.reading.masking import masked_text

NONE = "none"  # in place of a column's name: there is no such column
CHOICES = {
    "date_order": ("dmy", "mdy", "ymd"),
    "decimal": ("point", "comma"),
    "overlap": ("once", "all"),
    "duration_unit": ("ms", "s", "min", "h", "d"),
}
FOR_SERIES = ("column", "name_column")
FOR_LOGS = ("label_column", "subject_column", "end_column", "duration_column", "duration_unit")


@dataclasses.dataclass(frozen=True, kw_only=True)
class Options:
    time_column: str | None = None
    timezone: str | None = None
    date_order: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    header_line: int | None = None
    sheet: str | None = None
    column: str | None = None
    name_column: str | None = None
    label_column: str | None = None
    subject_column: str | None = None
    end_column: str | None = None
    duration_column: str | None = None
    duration_unit: str | None = None
    missing: str | Sequence[str | float] | None = None
    overlap: str | None = None
    year: int | None = None
    century: int | None = None
    keep_strays: bool = False
    reveal: bool = False  # leave secrets as they are written

    @classmethod
    def of(cls, keywords: Mapping[str, Any], *, but: Collection[str]) -> "Options":
        """The options of a reader that takes every keyword `but` those of the other reader."""
        known = [field.name for field in dataclasses.fields(cls) if field.name not in but]
        for name in keywords:
            if name not in known:
                raise TypeError(f"unexpected keyword {name!r}. Choose from {', '.join(known)}.")
        options = cls(**keywords)
        if options.column is None or options.reveal:
            return options
        return dataclasses.replace(options, column=masked_text(options.column))

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            value = getattr(self, name)
            if value is not None and value not in choices:
                raise InputError(f"--{name} is {value!r}; choose from {', '.join(choices)}.")
        if self.header_line is not None and self.header_line < 0:
            raise InputError("--header_line counts lines from 1, and is 0 if there is no header.")
        if self.century is not None and self.century not in range(1000, 2200, 100):
            raise InputError(f"--century is {self.century}. Give one such as 1900 or 2000.")
        if self.timezone is not None:
            zone_named(self.timezone)
