"""One module for each way to train a post model."""
