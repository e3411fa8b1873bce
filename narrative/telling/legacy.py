"""Results of the tellers that give no accounts yet."""

from collections.abc import Sequence
from typing import Any

from narrative.options import Options
from narrative.showing import results


def Incident(*, over: bool = True, subjects: Sequence[str] = (), **fields: Any) -> Any:
    details = {name: fields[name] for name in ("start", "end")}
    details |= {"over": over, "surprise": round(fields["surprise"], 3)}
    details |= {"subjects": list(subjects)} if subjects else {}
    return results.Incident(kind="incident", details=details, **fields)


def Overview(**fields: Any) -> Any:
    return results.Overview(kind="overview", **fields)


def keywords(options: Options, *unused: str) -> dict[str, Any]:
    return {name: getattr(options, name) for name in options.given() if name not in unused}
