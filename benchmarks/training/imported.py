"""An imported classifier beside its Hugging Face pipeline: the same labels, and posts per CPU second.

MOODGRAPH_DATA=... python -m benchmarks.training.imported [OWNER/MODEL]
"""

import sys
import tempfile
import time

import numpy as np
import torch
import transformers

import moodgraph
from benchmarks.common import posts, print_table

MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
SETS = "semeval", "airline", "dynasent"
EACH = 200


def timed(score, texts):
    score(texts[:2])
    start = time.process_time()
    return np.array(score(texts)), len(texts) / (time.process_time() - start)


def main(name):
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as folder:
        moodgraph.import_model(name, hide_handles=False).save(folder)
        model = moodgraph.load(folder, threads=1)
    print(model.manifest.about.sections["Origin"], f"{sum(map(len, model.files.values())) / 1e6:.0f} MB")
    pipeline = transformers.pipeline("text-classification", name, device="cpu")

    def piped(batch_size):
        return lambda texts: [it["label"] for it in pipeline(texts, batch_size=batch_size, truncation=True)]

    rows = []
    for source in SETS:
        texts = posts(source)["text"].sample(EACH, seed=0).to_list()
        _, singly = timed(piped(1), texts[: EACH // 5])
        texts.sort(key=len)  # so that the pipeline's batches need little padding
        theirs, batched = timed(piped(16), texts)
        ours, speed = timed(lambda texts: model.score(texts)["prediction"], texts)
        rows.append(
            [source, f"{np.mean(ours == theirs):.1%}", *(f"{n:.0f}" for n in (speed, singly, batched))]
        )
    print_table(["Posts", "Same label", "Imported", "Pipeline", "Pipeline, in sorted batches"], rows)


if __name__ == "__main__":
    main(sys.argv[1] if sys.argv[1:] else MODEL)
