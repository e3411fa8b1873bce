"""The places that a claim can name."""

import dataclasses

WHOLE = "throughout"
THIRDS = ("beginning", "middle", "end")


@dataclasses.dataclass(frozen=True)
class Place:
    """All that it takes to teach, check and speak the locate module of the same name."""

    stretch: tuple[float, float]  # in shares of the series' time
    keywords: str
    english: str = ""  # Our own places' words are in each language's captions.toml.
    french: str = ""

    def __post_init__(self) -> None:
        if not 0 <= self.stretch[0] < self.stretch[1] <= 1:
            raise ValueError(f"a place's stretch must rise within 0 to 1, unlike {self.stretch}")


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
