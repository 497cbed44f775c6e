"""Posts, edges and labels, joined into one graph of accounts."""
