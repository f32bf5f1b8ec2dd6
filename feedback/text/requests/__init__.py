"""Finds the request in a sentence, and puts it in the imperative."""
