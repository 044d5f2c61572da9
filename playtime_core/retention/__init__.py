"""Retention by cohort, its projection, and differences between groups of players."""
