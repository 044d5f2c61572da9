"""The analysis. A step never prints, draws or exports."""
