"""The exported ways to tell, each of which picks the teller that suits the data."""

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any, Concatenate, ParamSpec, TypeVar

from narrative.data.log import EventLog
from narrative.data.series import Series
from narrative.errors import InputError
from narrative.mining.routine import Routine, mine
from narrative.showing import ShownList
from narrative.telling import log_incidents, log_overview, metrics, narration, servers
from narrative.telling.accounts import Incident

P = ParamSpec("P")
R = TypeVar("R")


def _for_any_log(
    of_routines: Callable[Concatenate[EventLog, P], list[R]],
    of_servers: Callable[..., Any],
    unused: tuple[str, ...] = ("seed",),  # keywords that change nothing in a server's text
) -> Callable[Concatenate[EventLog, P], list[R]]:
    """Keeps the signature and the docstring of `of_routines`, and hands a server's log over."""
    parameters = inspect.signature(of_routines).parameters

    @functools.wraps(of_routines)
    def tell(log: EventLog, routine: Routine | EventLog | None = None, **options: Any) -> Any:
        given = {name: value for name, value in options.items() if value not in (None, [], ())}
        if servers.is_server_log(log, **given):
            used = {name: value for name, value in given.items() if name not in unused}
            return ShownList(of_servers(log, routine, **used))
        if routine is not None:
            if "routine" not in parameters:
                raise InputError("An overview tells one log alone. Drop --history.")
            given["routine"] = mine(routine) if isinstance(routine, EventLog) else routine
        return ShownList(of_routines(log, **given))  # type: ignore[call-arg]

    return tell  # type: ignore[return-value]


narrate = _for_any_log(narration.narrate, servers.narrate)
overview = _for_any_log(log_overview.overview, servers.overview, ("seed", "period", "day_start"))
_log_incidents: Callable[..., list[Incident]] = _for_any_log(
    log_incidents.incidents, servers.incidents
)


def incidents(
    log: EventLog | Series | Sequence[Series],
    routine: Routine | EventLog | Series | Sequence[Series] | None = None,
    **options: Any,
) -> list[Incident]:
    """Tells each episode of trouble once, in time order.

    Args:
        log: An event log, or the metrics that `narrative.reading.read_series` gives.
        routine: What is usual, if not `log` itself: a routine or an earlier log, or for metrics
            their earlier values.
        **options: The keywords of `narrate`, but for `preset`. Metrics also take `aggregate`.
    """
    if isinstance(log, EventLog):
        return _log_incidents(log, routine, **options)
    history = None if routine is None else _as_series(routine)
    return ShownList(metrics.metric_incidents(_as_series(log), history, **options))


def _as_series(data: Any) -> list[Series]:
    found = list(data) if isinstance(data, list | tuple) else [data]
    if not found or not all(isinstance(one, Series) for one in found):
        raise InputError(
            "Give a log from narrative.read_log, or series from narrative.reading.read_series. "
            "The history of series must be series too."
        )
    return found
