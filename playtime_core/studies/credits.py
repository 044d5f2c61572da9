"""The sources that more than one study cites."""

SIFA = (
    "R. Sifa, C. Bauckhage and A. Drachen (2014). The Playtime Principle: Large-scale Cross-games "
    "Interest Modeling."
)
SESSION_LOGS = (
    "Session logs of Outriders, Gran Turismo Sport and Forza Horizon 4: from Square Enix, Sony and "
    "Microsoft, published by Vuorre, Johannes, Magnusson and Przybylski (2021) under CC BY 4.0. "
    "Their players volunteered for a survey."
)
