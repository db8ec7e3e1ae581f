"""How uncertain the estimates are taken to be."""

from npi.model.base import Frozen


class RiskSettings(Frozen):
    pass
