"""The one error that bad input raises."""


class InputError(ValueError):
    """Input that cannot be used. The message names the place, the cause and the way out."""
