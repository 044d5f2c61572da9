"""Readers, public data sets and simulators."""
