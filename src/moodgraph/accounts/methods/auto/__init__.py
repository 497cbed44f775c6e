"""The default method: linear views of text and graph, propagation, self-training, and a model on top."""
