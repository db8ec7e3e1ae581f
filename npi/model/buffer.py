"""Baselines and the one shared buffer."""

from typing import Literal

from npi.model.base import Frozen


class BufferSettings(Frozen):
    pass


class Baselined(Frozen):
    kind: Literal["baselined"] = "baselined"
