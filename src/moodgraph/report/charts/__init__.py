"""The report's charts. A mark's `tip` gives its value, and its `quotes` the posts that a click shows."""
