"""Normalising, tokens and the post graph: the one path that training and scoring share."""
