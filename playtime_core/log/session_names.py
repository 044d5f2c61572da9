"""The usual names of the events at a session's edges, as patterns in lower case."""

_SUBJECT = r"(session|app|application)[\W_]*"
OPENING_NAMES = (
    rf"{_SUBJECT}(start|begin|open|launch|resume|foreground)(e?d)?$"
    r"|(start|begin|new)[\W_]*session$"
)
CLOSING_NAMES = (
    rf"{_SUBJECT}(end|stop|close|exit|quit|pause|background|time.?out)(p?e?d)?$"
    r"|(end|stop|close)[\W_]*session$|^user_engagement$|^\$ae_session$|^\$pageleave$"
)
