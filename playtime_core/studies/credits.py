"""The works and data that the studies cite, and the terms in the papers' claims."""

SIFA = (
    "R. Sifa, C. Bauckhage and A. Drachen (2014). The Playtime Principle: Large-scale Cross-games "
    "Interest Modeling."
)
SESSION_LOGS = (
    "Session logs of Outriders, Gran Turismo Sport and Forza Horizon 4: from Square Enix, Sony and "
    "Microsoft, published by Vuorre, Johannes, Magnusson and Przybylski (2021) under CC BY 4.0. "
    "Their players volunteered for a survey."
)
XIE = (
    "H. Xie, D. Kudenko, S. Devlin and P. Cowling (2014). Predicting Player Disengagement in "
    "Online Games."
)
RUNGE = (
    "J. Runge, P. Gao, F. Garcin and B. Faltings (2014). Churn Prediction for High-Value Players "
    "in Casual Social Games."
)
FADER = "P. Fader and B. Hardie (2007). How to Project Customer Retention."
STEAM = (
    "Steam playtimes: Tamber's Steam Video Games set, repacked by Arthur Fortes. The Steam "
    "catalogue is attributed to the McAuley lab at UC San Diego."
)
STEAM_REVIEWS = "Playtimes of Steam's reviewers: from woctezuma's steam-reviews-data (2018)."
LAUNCH = (
    "The launch of an unnamed mobile game: gamelaunch, from Peer Christensen's R package cohorts "
    "(MIT). Nothing else vouches for it."
)
COOKIE_CATS = "Cookie Cats: Tactile Entertainment's test, published through DataCamp."
HERO_COLI = (
    "Hero.Coli, version 1.31: an educational game of the CRI in Paris, logged by RedMetrics (CC0)."
)
# A pattern that finds each term, and what it means.
TERMS = {
    "Weibull": "The Weibull is a formula with two settings for how players drop away over time.",
    r"\bKS\b": "The KS statistic is the widest gap between such a formula and the data: 0.15 is 15 "
    "players in 100.",
    "archetype": "An archetype is an extreme pattern of playtime, and every game is a blend of a "
    "few of them.",
    "Algorithm 1": "Algorithm 1 is the paper's way to find them, step by step.",
    r"\bAIC\b": "AIC scores how well a formula fits, with a charge for each setting.",
    "Storey": "Storey's estimate allows for games that have too few players to fail a test.",
    "published reading": "The published reading takes playtimes in whole hours, as we think the "
    "paper did.",
    "paired by": "Each of our archetypes stands for one of the paper's. They are paired by their "
    "peaks or, where none has a clear peak, by their medians too.",
    "kernel space": "Variance in kernel space is how much the games' curves differ.",
    r"\btree": "A tree is a chain of yes-or-no questions about what a player did.",
    r"period": "A period is a stretch of weeks. A tree learns from two, and is tried later.",
    r"\blabel|decreasing|\bstable": "Each player gets a label: their play is decreasing, "
    "increasing or stable.",
    r"\bplain\b|progress": "The plain tree counts events alone, and others also know a player's "
    "progress in the game.",
    "selection": "Feature selection keeps only the most telling kinds of event.",
    r"\bCFS\b": "CFS is the paper's way to keep only the most telling kinds of event.",
    "cross-validation": "Cross-validation tests a tree on other players of the same period.",
    r"\brecall": "Recall is the share of such players that the tree finds.",
    "three-class": "Three-class accuracy is the share of players whose label is exactly right.",
    r"\bnodes": "Nodes are a tree's questions and answers.",
}
