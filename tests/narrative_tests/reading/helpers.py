"""Short ways to read a text and to compare what came out."""

from narrative.reading import read_log, read_series


def points(series):
    return [tuple(series.point(index).values()) for index in range(len(series))]


def series_of(text, **options):
    return read_series(text.encode() if isinstance(text, str) else text, **options)


def only(text, **options):
    (series,) = series_of(text, **options)
    return series


def by_name(text, **options):
    return {series.name: points(series) for series in series_of(text, **options)}


def log_of(text, **options):
    return read_log(text.encode() if isinstance(text, str) else text, **options)


def events(log):
    return [(log.start_iso(row), log.end_iso(row), log.label(row)) for row in range(len(log))]


def said(read):
    """The warnings of a series or a log, as one text."""
    return " ".join(read.warnings)
