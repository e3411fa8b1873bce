"""The places that a claim can name."""

from typing import NamedTuple

WHOLE = "throughout"
THIRDS = ("beginning", "middle", "end")


class Place(NamedTuple):
    stretch: tuple[float, float]  # in shares of the series' time
    keywords: str


PLACES = {
    "beginning": Place((0.0, 1 / 3), "begin*, begg*, start*, initial*, early, first"),
    "middle": Place((1 / 3, 2 / 3), "mid*, center, centre, halfway"),
    "end": Place((2 / 3, 1.0), "end*, last, final*, finish*, late"),
    WHOLE: Place(
        (0.0, 1.0),
        "throughout, overall, whole, entire*, everywhere, start to end, start to finish, "
        "beginning to end",
    ),
}
STRETCHES = {name: place.stretch for name, place in PLACES.items()}
