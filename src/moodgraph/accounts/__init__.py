"""Where accounts stand, from their posts and their network."""

from moodgraph.accounts.api import cross_validate_stance, stance

__all__ = ["cross_validate_stance", "stance"]
