# Simulated data of the papers' sizes: about 3,000 games, and thousands of event types.
size: paper
