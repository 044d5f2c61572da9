# playtime report playtime --params data/six-archetypes.yaml
n_archetypes: 6
archetype_counts: [2, 4, 6, 8, 10]
