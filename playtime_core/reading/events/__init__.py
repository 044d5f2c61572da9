"""From the rows of an event log to clean rows."""
