"""What changed, in whom and since when. `search.py` leads through the other files."""
