"""Share a chunk of posts out among a model's networks by language, and blend their answers."""

import json
import threading
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np
import polars as pl

from moodgraph.arrays import Flags, Floats
from moodgraph.features.kinds import Encoded, Features, restore_features
from moodgraph.scoring.manifest import PLAIN_ENGLISH, ROMANISED_HINDI, Manifest, Route, Task
from moodgraph.scoring.runtime import Runtime
from moodgraph.text.languages import Identified, identify, in_other_script, per_post
from moodgraph.text.tokens import split, tokenise

FOREIGN_WORDS = "foreign_words.json"
_ENGLISH_WORD = -10  # its evidence: log odds, in tenths, of being in a post of another language
_ENCODERS = ("encoder", "sentences", "imported", "probe")


def with_members(
    manifest: Manifest, files: Mapping[str, bytes], **members: tuple[Manifest, Mapping[str, bytes]]
) -> tuple[Manifest, dict[str, bytes]]:
    """One model that holds others, so that it is saved and sent whole."""
    held = {f"{name}.{file}": data for name, (_, own) in members.items() for file, data in own.items()}
    described = {name: member for name, (member, _) in members.items()}
    return manifest.replace(members=manifest.members | described), {**files, **held}


def encode(features: Any, texts: pl.Series, targets: pl.Series | None = None) -> Encoded:
    """Only the features of a task that takes a target are ever given one."""
    encoded: Encoded = features.encode(texts) if targets is None else features.encode(texts, targets)
    return encoded


class Network:
    """A model's own network, and its members'. Each is opened on first use. Threads may share it."""

    def __init__(self, manifest: Manifest, files: Mapping[str, bytes], device: str) -> None:
        self.manifest, self.files, self._device = manifest, files, device
        self.is_encoder = manifest.preprocessing.kind in _ENCODERS
        self.members: dict[str, Network] = {}
        for name, member in manifest.members.items():
            assert isinstance(member, Manifest), "a named member is filled in by `load`"
            own = {file[len(name) + 1 :]: data for file, data in files.items() if file.startswith(f"{name}.")}
            self.members[name] = Network(member, own, device)
        self._features: Features | None = None
        self._runtime: Runtime | None = None
        self._opening = threading.Lock()

    @property
    def features(self) -> Features:
        with self._opening:
            if self._features is None:
                described = self.manifest.preprocessing
                self._features = restore_features(
                    {"kind": described.kind, "settings": described.settings}, self.files
                )
            return self._features

    @property
    def runtime(self) -> Runtime:
        with self._opening:
            if self._runtime is None:
                self._runtime = Runtime(self.files, self._device)
            return self._runtime

    @cached_property
    def foreign_words(self) -> dict[str, int]:
        evidence: dict[str, int] = json.loads(self.files[FOREIGN_WORDS])
        return evidence

    def answering(self, route: Route, task: Task) -> "Network":
        member = self.members.get(route.member or "")
        return member if member and member.manifest.task(task.name, task.takes_target) else self


class Cascade:
    """One chunk's way through a model. Each network reads a post once, whatever the tasks.

    `pairs` holds, for the tasks that take a target, each post as it names its target, and that target.
    """

    def __init__(
        self, network: Network, texts: pl.Series, pairs: tuple[pl.Series, pl.Series] | None = None
    ) -> None:
        self._network, self._texts, self._pairs = network, texts, pairs
        self._logits: dict[tuple[Network, bool], tuple[Floats, Flags]] = {}
        self._encoded: dict[Network, Encoded] = {}
        self._spoken: dict[tuple[str, ...] | None, Flags] = {None: np.ones(len(texts), bool)}

    @cached_property
    def languages(self) -> Identified:
        """From the tokens of a quick network, which will read every post anyway."""
        encoded = None if self._network.is_encoder else self._whole(self._network)
        return identify(getattr(encoded, "typed", None) or split(self._texts))

    def in_languages(self, languages: tuple[str, ...] | None) -> Flags:
        if languages not in self._spoken:
            assert languages is not None
            found = np.zeros(len(self._texts), bool)
            if codes := [code for code in languages if code not in (PLAIN_ENGLISH, ROMANISED_HINDI)]:
                found |= self.languages.codes().is_in(codes).fill_null(False).to_numpy()
            if ROMANISED_HINDI in languages:
                found |= self.languages.romanised_hindi()
            if PLAIN_ENGLISH in languages:
                found |= self._english()
            self._spoken[languages] = found
        return self._spoken[languages]

    def _english(self) -> Flags:
        if self._network.manifest.router == "identifier":
            return self.languages.plain_english()
        # The words, together, speak at least as much for English as one plain English word does.
        tokens, evidence = tokenise(self._texts), self._network.foreign_words
        sums = per_post(tokens, np.fromiter(map(evidence.get, tokens.words, repeat(0)), np.int64))
        english: Flags = (sums <= _ENGLISH_WORD) & ~in_other_script(tokens, ["LATIN"])
        return english

    @cached_property
    def _routes(self) -> list[tuple[Route, Flags]]:
        left, routes = self.in_languages(None), []
        for route in (*self._network.manifest.routes, Route()):
            if (taken := left & self.in_languages(route.languages)).any():
                routes.append((route, taken))
                left = left & ~taken
        return routes

    def _whole(self, network: Network) -> Encoded:
        if network not in self._encoded:
            self._encoded[network] = network.features.encode(self._texts)
        return self._encoded[network]

    def _run(self, network: Network, rows: Flags, output: str, toward: bool = False) -> Floats:
        if toward:
            assert self._pairs is not None
            encoded = encode(network.features, *(column.filter(rows) for column in self._pairs))
        elif rows.all() or network in self._encoded:
            return network.runtime.run(self._whole(network), output)[rows]
        else:
            encoded = network.features.encode(self._texts.filter(rows))
        return network.runtime.run(encoded, output)

    def _answer(self, network: Network, asked: Task, rows: Flags) -> Floats:
        task = network.manifest.task(asked.name, asked.takes_target)
        assert task is not None
        if not rows.any():
            return np.empty((0, len(task.labels)))
        key = network, task.takes_target
        if key not in self._logits:
            width = network.runtime.widths["logits"]
            self._logits[key] = np.empty((len(rows), width), np.float32), np.zeros(len(rows), bool)
        logits, done = self._logits[key]
        if (new := rows & ~done).any():
            logits[new] = self._run(network, new, "logits", task.takes_target)
            done |= new
        return task.probabilities(logits if rows.all() else logits[rows])

    def _blend(self, route: Route, task: Task, rows: Flags) -> Floats:
        network, partner = (
            self._network.answering(route, task),
            self._network.members.get(route.partner or ""),
        )
        weight = route.partner_weights.get(task.name, 0.0)
        if partner is None or task.takes_target or not partner.manifest.task(task.name):
            return self._answer(network, task, rows)
        if not (weight or route.fading):
            return self._answer(network, task, rows)
        blend = self._answer(partner, task, rows)
        confidence = np.maximum(blend, 1 - blend).min(axis=1) if task.any_of else blend.max(axis=1)
        # The network's weight fades out, so that no probability jumps where the partner becomes sure.
        own = (
            np.interp(confidence, route.fading, [1 - weight, 0])
            if route.fading
            else 1 - weight + 0 * confidence
        )
        asked = rows.copy()
        asked[rows] = doubt = own > 0
        blend[doubt] += own[doubt, None] * (self._answer(network, task, asked) - blend[doubt])
        return blend

    def probabilities(self, tasks: Sequence[Task], wanted: Flags, any_language: bool) -> list[Floats]:
        """[posts, labels] for each task. NaN for a post that is not wanted, or that has no answer."""
        answers = []
        for task in tasks:
            asked = wanted if any_language else wanted & self.in_languages(task.languages)
            answers.append(found := np.full((len(wanted), len(task.labels)), np.nan))
            for route, taken in self._routes:
                if (rows := asked & taken).any():
                    found[rows] = self._blend(route, task, rows)
        return answers

    def encoders(self) -> list[tuple[Network, Flags]]:
        """Each route's encoder, and its posts."""
        own = self._network
        members = ((own.members.get(route.member or "", own), rows) for route, rows in self._routes)
        return [(member if member.is_encoder else own, rows) for member, rows in members]

    def vectors(self) -> Floats:
        """From each route's encoder, where there are several: their vectors lie in one space."""
        own = self._network
        if not (len(self._texts) and any(member.is_encoder for member in own.members.values())):
            return own.runtime.run(self._whole(own), "vector")
        parts = [(rows, self._run(network, rows, "vector")) for network, rows in self.encoders()]
        vectors = np.empty((len(self._texts), parts[0][1].shape[1]), np.float32)
        for rows, found in parts:
            vectors[rows] = found
        return vectors
