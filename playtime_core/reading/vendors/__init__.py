"""The layouts of known exports, and what their events mean."""
