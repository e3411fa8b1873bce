"""Scripts that install, test, reproduce and measure."""
