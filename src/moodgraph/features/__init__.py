"""Posts as a network's inputs: the one path that training and scoring share."""
