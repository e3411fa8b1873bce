"""Which columns of a table give an event its time, label and subject."""
