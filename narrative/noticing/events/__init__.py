"""Detectors for the logs of people and of cases."""
