"""Build the bundled language identifier: `python -m recipes.language_identifier DATA`."""

import argparse
from pathlib import Path

import numpy as np

from moodgraph.text.identifier import WEIGHTS
from recipes.corpus import Data
from recipes.identifier.estimates import estimate
from recipes.identifier.sources import training_posts, word_counts

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of real data")
    posts = training_posts(Data(parser.parse_args().data))
    np.savez_compressed(WEIGHTS, **estimate(word_counts(posts)))
    print(f"Wrote {WEIGHTS.stat().st_size:,} bytes, from {len(posts):,} posts.")
