"""One type of result, in every format, and the charts on which its sentences are marked."""
