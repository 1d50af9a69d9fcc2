"""The action-based model: `model` is its face, and `sweeps` runs it."""

from abc_netid.models.action_based.model import ActionBased

__all__ = ["ActionBased"]
