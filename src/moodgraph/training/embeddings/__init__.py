"""The word vectors that a network starts from."""
