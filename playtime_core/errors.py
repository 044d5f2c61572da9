"""The errors that end a command with a short message."""


class InputError(ValueError):
    """Input that cannot be used. The message names the file, column or row, and the remedy."""

    def _render_traceback_(self) -> list[str]:
        """What a notebook shows in place of a traceback, under which the remedy would be lost."""
        return [f"InputError: {self}"]


class NotebookError(RuntimeError):
    """A notebook stopped. The message says where and why."""


class InputWarning(UserWarning):
    """Input that was read, but perhaps not as it was meant. The message names the remedy."""
