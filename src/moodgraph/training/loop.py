"""The one training loop."""

import math
import time
from copy import deepcopy
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any

import numpy as np
import torch
from torch import nn

from moodgraph.arrays import Ints
from moodgraph.errors import InputError
from moodgraph.features.batching import length_groups
from moodgraph.features.kinds import Encoded
from moodgraph.progress import progress_bar
from moodgraph.stats.metrics import confusion, overall
from moodgraph.training.calibration import fit_balanced
from moodgraph.training.checkpoints import Checkpoint
from moodgraph.training.forward import mixed_precision, network_inputs, network_logits, network_outputs
from moodgraph.training.heads import Head, row_losses
from moodgraph.training.job import Job
from moodgraph.training.optimiser import Optimiser
from moodgraph.training.options import Device, TrainOptions

_TOKENS_AT_ONCE = 16_384
_STEPS_TO_TIME = 15  # before the time left is first told
_POOL = 16  # batches that are sorted by length together: little padding, and still well mixed


@dataclass(frozen=True)
class Schedule:
    """The rates rise over the first 5% of the steps, then fall in a line to zero."""

    epochs: int
    batch_size: int
    learning_rate: float
    table_rate: float = 1.0
    weight_decay: float = 0.01
    fresh_rate: float | None = None  # if given, for the layers outside a pretrained encoder
    steps_between_checks: int = 2000  # at most; there is also a check after every epoch
    patience: int = 4  # checks without a better validation loss before stopping

    def overridden(self, options: TrainOptions) -> "Schedule":
        chosen = {name: getattr(options, name) for name in ("epochs", "batch_size", "learning_rate")}
        return replace(self, **{name: value for name, value in chosen.items() if value is not None})


def pick_device(device: Device) -> torch.device:
    if device == "cuda" and not torch.cuda.is_available():
        raise InputError("PyTorch finds no GPU. Use --device cpu, or install a CUDA build of PyTorch.")
    return torch.device("cuda" if device != "cpu" and torch.cuda.is_available() else "cpu")


def _epoch_batches(sizes: Ints, batch_size: int, seed: int, epoch: int) -> list[Ints]:
    random = np.random.default_rng([seed, epoch])
    order = random.permutation(len(sizes))
    order = order[np.lexsort((sizes[order], np.arange(len(order)) // (batch_size * _POOL)))]
    starts = random.permutation(np.arange(0, len(order), batch_size))
    return [order[start : start + batch_size] for start in starts]


def validate(network: nn.Module, encoded: Encoded, classes: Ints) -> dict[str, float]:
    """The loss is taken after calibration, which would forgive a network for mere overconfidence."""
    logits = network_logits(network, encoded)
    if not np.isfinite(logits).all():
        raise InputError("Training diverged. Lower --learning-rate.")
    figures = overall(confusion(classes, logits.argmax(axis=1), logits.shape[1]))
    return {"validation_loss": fit_balanced(logits, classes)[2]} | {
        name: float(figures[name]) for name in ("accuracy", "macro_f1")
    }


def _validate_heads(network: nn.Module, encoded: Encoded, job: Job) -> dict[str, float]:
    losses = row_losses(job.heads, *network_outputs(network, encoded), torch.tensor(job.validation.shares))
    if not losses.isfinite().all():
        raise InputError("Training diverged. Lower --learning-rate.")
    return {"validation_loss": float(losses.mean())}


def fit(
    network: nn.Module,
    train: Encoded,
    validation: Encoded,
    job: Job,
    schedule: Schedule,
    stage: str = "network",
) -> list[dict[str, float]]:
    """Train the parameters that require a gradient, and leave the best ones on the CPU. Returns the history.

    `train` and `validation` encode the job's posts. A method with several stages names each.
    """
    device = pick_device(job.options.device)
    network.to(device)
    optimiser = Optimiser(
        network, schedule.learning_rate, schedule.table_rate, schedule.weight_decay, schedule.fresh_rate
    )
    heads, shares = job.heads or [Head(len(job.labels))], job.train.shares
    if shares is None:
        shares = np.eye(len(job.labels), dtype=np.float16)[job.train.classes]
    targets = torch.tensor(shares, device=device)
    weights = torch.tensor(job.train.weights, device=device)
    per_epoch = math.ceil(len(job.train) / schedule.batch_size)
    total, between_checks = (
        schedule.epochs * per_epoch,
        per_epoch / math.ceil(per_epoch / schedule.steps_between_checks),
    )

    checkpoint = Checkpoint(job, stage)
    state: dict[str, Any] = checkpoint.load() or {"step": 0, "history": [], "stale": 0}
    if state["step"]:
        network.load_state_dict(state["network"])
        optimiser.load_state_dict(state["optimiser"])
        job.say(f"Resuming {stage} after epoch {state['step'] / per_epoch:.3g}")

    first_step, started = state["step"], time.monotonic()

    def left_after(steps: int) -> timedelta:
        return timedelta(seconds=round((time.monotonic() - started) * (total - steps) / (steps - first_step)))

    with progress_bar(f"Training {job.options.method}", job.options.verbose) as show:
        while state["step"] < total and state["stale"] < schedule.patience:
            epoch = state["step"] // per_epoch
            end = round((len(state["history"]) + 1) * between_checks)
            batches = _epoch_batches(train.sizes, schedule.batch_size, job.options.seed, epoch)
            # Seeding at every check makes a resumed run equal to an unbroken one, on any device.
            torch.manual_seed(job.options.seed * 1_000_003 + state["step"])
            network.train()
            losses = []
            for step in range(state["step"], end):
                rows = batches[step % per_epoch]
                losses.append(0.0)
                # One very long post must not pad its whole batch.
                for group in length_groups(train.sizes[rows], _TOKENS_AT_ONCE):
                    with mixed_precision(network):
                        logits, vectors = network(network_inputs(network, train, part := rows[group]))
                    errors = row_losses(heads, logits, vectors, targets[part])
                    loss = (errors * weights[part]).sum() / min(schedule.batch_size, len(job.train))
                    torch.autograd.backward(loss)
                    losses[-1] += loss.item()
                optimiser.step(min((step + 1) / (0.05 * total), 1 - step / total), schedule.batch_size)
                show(step / total, f"epoch {epoch + 1} of {schedule.epochs}")
                if step == first_step + _STEPS_TO_TIME < end - _STEPS_TO_TIME:
                    job.say(f"{stage}: about {left_after(step + 1)} left")

            check = {"epoch": end / per_epoch, "loss": float(np.mean(losses))}
            if job.heads:
                check |= _validate_heads(network, validation, job)
            else:
                check |= validate(network, validation, job.validation.classes)
            if all(check["validation_loss"] < past["validation_loss"] for past in state["history"]):
                state |= {"best": deepcopy(network.state_dict()), "stale": 0}
            else:
                state["stale"] += 1
            state |= {"step": end, "history": [*state["history"], check]}
            checkpoint.save(state | {"network": network.state_dict(), "optimiser": optimiser.state_dict()})
            job.say(
                f"{stage}: epoch {check['epoch']:.3g} of {schedule.epochs}, loss {check['loss']:.3f}, "
                f"validation loss {check['validation_loss']:.3f}"
                + (f", macro F1 {check['macro_f1']:.1%}" if "macro_f1" in check else "")
                + f"; at most {left_after(end)} left"
            )

    network.load_state_dict(state["best"])
    network.cpu().eval()
    history: list[dict[str, float]] = state["history"]
    return history
