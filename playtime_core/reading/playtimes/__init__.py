"""From a table of playtimes to a histogram for each game."""
