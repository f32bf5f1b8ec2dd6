"""Rebuilds the classifier's weights. The product never imports this."""
