"""The measurements of quality. Tests run them small, and `python -m launch.measure` in full."""
