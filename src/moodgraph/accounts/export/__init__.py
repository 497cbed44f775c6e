"""The network as a file that Gephi opens."""
