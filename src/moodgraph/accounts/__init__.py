"""Where accounts stand, from their posts and their network."""

from moodgraph.accounts.api import stance

__all__ = ["stance"]
