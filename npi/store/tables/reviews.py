"""The packs of frozen reviews."""

from sqlmodel import Field, SQLModel


class ReviewRow(SQLModel, table=True):
    __tablename__ = "review"

    program_id: str = Field(primary_key=True, foreign_key="program.id")
    number: int = Field(primary_key=True)
    document: str
    """JSON: the finished pack, so that neither later records nor later releases can change what it says."""
