"""What `feedback` tells the packages above it, which it may not import."""

from django.dispatch import Signal

# Sent with a `pattern` whose evidence lost words, and `is_stale`, which says whether a text of its draft holds them.
words_removed = Signal()
