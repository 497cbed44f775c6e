"""The training loop, word vectors and export."""
