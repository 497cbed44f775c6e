"""Metrics, shares and explanations."""
