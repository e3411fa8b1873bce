"""What every kind of claim has: fields, a test against the data, evidence and JSON."""

import abc
import dataclasses
import datetime
import enum
from collections.abc import Sequence
from typing import Any, ClassVar, Protocol, dataclass_transform

import numpy as np

_PLAIN = frozenset([str, int, float, bool, type(None)])


class Evidence(Protocol):
    """A piece of the user's own data: a point, an event or a line."""

    def to_json(self) -> dict[str, Any]: ...


def unstated(*, default: Any = dataclasses.MISSING) -> Any:
    """A field that stays out of a claim's JSON, such as the data that it is about."""
    return dataclasses.field(default=default, repr=False)


@dataclass_transform(
    kw_only_default=True, eq_default=False, frozen_default=True, field_specifiers=(unstated,)
)
class Claim:
    """Each subclass is a frozen dataclass, whose fields are what it states."""

    kind: ClassVar[str]  # One class defines each. Its subclasses may say more of the same thing.
    fact: ClassVar[str | None] = ""  # its kind among a result's `facts`, if that differs
    derived: ClassVar[tuple[str, ...]] = ()  # the attributes that it states beside its fields
    _stated: ClassVar[list[str]]
    _defaults: ClassVar[dict[str, Any]] = {}
    _required: ClassVar[frozenset[str]] = frozenset()

    def __init_subclass__(cls) -> None:
        fields = dataclasses.fields(dataclasses.dataclass(frozen=True, init=False, eq=False)(cls))  # type: ignore[arg-type]
        cls._stated = [one.name for one in fields if one.repr]
        cls._defaults = {one.name: one.default for one in fields}
        cls._required = frozenset(one.name for one in fields if one.default is dataclasses.MISSING)

    def __init__(self, **fields: Any) -> None:
        """A frozen dataclass's own would set each field by a call, at several times the cost."""
        if not self._required <= fields.keys() <= self._defaults.keys():
            raise TypeError(f"{type(self).__name__} has {[*self._defaults]}, not {[*fields]}.")
        object.__setattr__(self, "__dict__", self._defaults | fields)

    @abc.abstractmethod
    def holds(self) -> bool:
        """Works the stated figures out again from the data, without the detector's help."""
        raise NotImplementedError

    def evidence(self) -> Sequence[Evidence]:
        return ()

    def stated(self) -> dict[str, Any]:
        """The fields that are set. A name such as `from_` loses its underscore."""
        stated, fields = {"kind": self.kind}, vars(self)
        for name in self._stated:
            if fields[name] is not None:
                stated[name.rstrip("_")] = self.written(name, fields[name])
        for name in self.derived:
            stated[name] = getattr(self, name)
        return stated

    def written(self, name: str, field: Any) -> Any:
        """A field as the user's file would have it, such as a time in place of a row."""
        return field

    def as_fact(self) -> Any:
        """Its part of an entry in a result's `facts`. Where `fact` is None, it makes no entry."""
        return None if self.fact is None else self.stated() | {"kind": self.fact or self.kind}

    def to_json(self) -> dict[str, Any]:
        return plain(self.stated())


def plain(value: Any) -> Any:
    """A value as JSON holds it, with times in ISO 8601."""
    if type(value) in _PLAIN:
        return value
    if hasattr(value, "to_json"):
        return value.to_json()
    if isinstance(value, (tuple, list)):
        return list(map(plain, value))
    if isinstance(value, dict):
        return {name: one if type(one) in _PLAIN else plain(one) for name, one in value.items()}
    if isinstance(value, datetime.date):
        return value.isoformat()
    if dataclasses.is_dataclass(value):
        return plain(vars(value))
    if isinstance(value, enum.Enum):
        return value.value
    return plain(value.item()) if isinstance(value, np.generic) else value


@dataclasses.dataclass(frozen=True, kw_only=True)
class Usual:
    """A range that holds most of the routine's values. `low` may equal `high`."""

    low: float
    high: float
