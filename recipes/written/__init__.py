"""Model-written, model-labelled posts for what public data teaches badly: slang, plain facts and identity."""

from recipes.written.glossary import glossary_pattern
from recipes.written.groups import swap_groups
from recipes.written.posts import written_posts

__all__ = ["glossary_pattern", "swap_groups", "written_posts"]
