"""The standard columns of posts and edges, found in any table."""
