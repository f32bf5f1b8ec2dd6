class GuidanceError(Exception):
    """The paths, diff or budget cannot be used. The message says why."""
