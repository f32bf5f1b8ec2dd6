from feedback.outcomes.trailers import is_revert_of, parse_revert_trailer

__all__ = ["is_revert_of", "parse_revert_trailer"]
