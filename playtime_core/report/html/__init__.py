"""Rendering notebooks, findings and comparisons."""
