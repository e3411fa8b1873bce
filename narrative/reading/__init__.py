"""Files to tables, times and numbers; tables to event logs and series."""
