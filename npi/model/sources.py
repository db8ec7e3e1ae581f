"""Where a program's results are pulled from."""

from npi.model.base import Frozen, Slug


class EvidenceSource(Frozen):
    id: Slug
