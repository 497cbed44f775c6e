"""Pages that open offline: the report, and the pictures of a model's training."""
