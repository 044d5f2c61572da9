"""One studio's own game, from its log alone."""

from playtime_core.report.outline import Chapter, Study
from playtime_core.studies.retention.parameters import RetentionParameters

STUDY = Study(
    __name__,
    chapters=(
        Chapter("retention/01_playtime", "Time played", in_headline=True),
        Chapter("retention/02_cohorts", "Coming back", in_headline=True),
        Chapter("retention/03_projection", "Projection", in_headline=True),
        Chapter("retention/04_groups", "Groups", in_headline=True),
    ),
    parameters=RetentionParameters,
    file_parameter="events_file",
    other_files=("players_file",),
)
