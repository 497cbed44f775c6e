"""Metrics, intervals and tests on arrays. Knows nothing of posts or models."""
