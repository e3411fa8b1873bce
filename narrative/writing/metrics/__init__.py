"""The words of a metric's text. Importing the modules registers them with the style."""

from narrative.writing.metrics import findings, remarks

__all__ = ["findings", "remarks"]
