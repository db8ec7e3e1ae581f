"""What the operator sets in the environment."""

import os
from pathlib import Path

from platformdirs import user_data_path

from npi.formats.library import Library


def database_url() -> str:
    return os.environ.get("NPI_DATABASE_URL") or f"sqlite:///{user_data_path('npi') / 'npi.db'}"


def library() -> Library:
    return Library([Path(folder) for folder in os.environ.get("NPI_LIBRARY", "").split(os.pathsep) if folder])
