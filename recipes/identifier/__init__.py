"""The sources and estimates behind `recipes/language_identifier.py`."""
