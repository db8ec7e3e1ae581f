"""Figures that the worker has computed. They are only a cache: any row may be deleted at any time."""

from sqlmodel import Field, SQLModel


class FigureRow(SQLModel, table=True):
    __tablename__ = "figure"

    program_id: str = Field(primary_key=True)
    """No foreign key, so that storing a figure never waits for a change to its program."""
    name: str = Field(primary_key=True)
    version: str
    """A digest of all that it was computed from."""
    moment: str
    """ISO 8601. As text, a damaged one fails no query."""
    digest: str
    """Of the document."""
    document: str
    """JSON. Empty if computing it failed."""
