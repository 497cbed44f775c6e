"""Read the `model.json` of format version 1 as one of version 2. No other file of a model differs."""

from typing import Any

from moodgraph.scoring.results import default_task_name

_NETWORKS = {
    "bert.BertView": "BertView.v1",
    "cnn.CnnView": "CnnView.v1",
    "dgcnn.DgcnnView": "DgcnnView.v1",
    "encoder.EncoderView": "EncoderView.v1",
    "multiview.MultiView": "MultiView.v1",
    "segbert.SegBertView": "SegBertView.v1",
    "term_nets.PcaNet": "PcaNet.v1",
    "term_nets.TermLinear": "TermLinear.v1",
    "term_nets.TermMlp": "TermMlp.v1",
    "vgcn.VgcnView": "VgcnView.v1",
    "walks.WalksView": "WalksView.v1",
}
_UNCHANGED = "method preprocessing languages seed settings data history details metrics about".split()  # noqa: SIM905


def _network(old: dict[str, Any]) -> dict[str, Any]:
    new = {"architecture": _NETWORKS[old["module"]]} | {key: old[key] for key in old if key != "module"}
    if "views" in old:
        new["views"] = {name: _network(view) for name, view in old["views"].items()}
    return new


def from_version_1(old: dict[str, Any]) -> dict[str, Any]:
    name, calibration = default_task_name(old["labels"]), {"kind": "one-of"} | old["calibration"]
    new = {key: old[key] for key in _UNCHANGED if key in old}
    new["tasks"] = [{"name": name, "labels": old["labels"], "calibration": calibration}]
    new["network"] = _network(old["network"])
    if handover := old.get("handover"):
        partner = handover["partner"]
        blend = {"partner_weights": {name: 1 - handover["share"]}, "fading": handover["fading"]}
        new["members"] = {"partner": partner if isinstance(partner, str) else from_version_1(partner)}
        new["routes"] = [{"languages": ["en"], "partner": "partner"} | blend, {"member": "partner"}]
        new["router"] = "foreign-words"
    return new
