"""What people use today."""

import polars as pl

from benchmarks.common import seconds


def vader_speed(texts):
    """A bare loop on one core, without start-up or files."""
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    polarity = SentimentIntensityAnalyzer().polarity_scores
    return len(texts) / seconds(lambda: [polarity(text)["compound"] for text in texts])


class Roberta:
    """A RoBERTa-base pipeline on length-sorted batches, with what the server asks of a model.

    Its classifier layer is untrained, which changes nothing about its speed.
    """

    labels = ("LABEL_0", "LABEL_1")
    threads = 1  # PyTorch spreads each batch over the cores

    def __init__(self):
        import transformers

        transformers.logging.set_verbosity_error()
        self._pipeline = transformers.pipeline("text-classification", "FacebookAI/roberta-base", device="cpu")
        self._pipeline(["warm up"])

    def results(self, texts, threads=None):
        texts = list(texts)
        order = sorted(range(len(texts)), key=lambda row: len(texts[row]))
        found = self._pipeline([texts[row] for row in order], batch_size=32, truncation=True)
        return pl.DataFrame(found).sort(pl.Series(order))

    def speed(self, texts):
        return len(texts) / seconds(lambda: self.results(texts))


if __name__ == "__main__":
    from moodgraph.server.running import run

    run(Roberta(), "127.0.0.1", 0)
