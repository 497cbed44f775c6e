"""Where accounts stand, from their posts and their network."""
