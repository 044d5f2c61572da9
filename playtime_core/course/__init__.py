"""The notebooks as a course: the check of each exercise, and the student's copy."""

from playtime_core.course import disengagement, leaving, playtime, retention  # noqa: F401
from playtime_core.course.exercises import check

__all__ = ["check"]
