"""Hall's correlation-based feature selection, with the same answers as Weka's."""

from playtime_core.selection.selector import CFSSelector

__all__ = ["CFSSelector"]
