"""Rebuilds the engine's lexicon and weights, and measures them on histories that they were not fitted on."""
