"""The analysis, a module for each notebook. A step never prints, draws or exports."""

from playtime_core.studies.stacking import by_game as by_game
