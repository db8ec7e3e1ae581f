"""What each file held when it was last imported."""

from sqlmodel import Field, SQLModel


class ImportBaseRow(SQLModel, table=True):
    __tablename__ = "import_base"

    program_id: str = Field(primary_key=True, foreign_key="program.id")
    number: int = Field(primary_key=True)
    """Higher for a later import."""
    source: str
    """JSON: the file's name, and how it was read."""
    tree: str
    """JSON: what it held."""
