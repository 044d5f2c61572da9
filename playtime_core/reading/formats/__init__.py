"""The kinds of file that are read, each opened as a `Source`."""
