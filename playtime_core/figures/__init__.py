"""One function a figure: a table in, a Figure out."""
