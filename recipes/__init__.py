"""Build the bundled models from public data: `python -m recipes DATA --work FOLDER`."""
