"""The methods that predict stance. `registry` has them by name."""
