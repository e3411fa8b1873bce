"""The four binaries."""
