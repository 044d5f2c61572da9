"""The notebooks' page, and the running, rendering and publishing of a report on any studies."""
