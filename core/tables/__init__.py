"""From bytes to a Table."""

from .files import read_table, read_text
from .frames import as_table
from .reading import Choice, Question, Reading, ReadingError
from .table import Table

__all__ = [
    "Choice",
    "Question",
    "Reading",
    "ReadingError",
    "Table",
    "as_table",
    "read_table",
    "read_text",
]
