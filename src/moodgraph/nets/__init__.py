"""PyTorch modules, one file per method."""
