"""From bytes to a Table."""

from .files import read_table, read_text
from .frames import as_table, read_like
from .overview import ColumnOverview, overview
from .reading import Choice, OpenQuestion, Question, Reading, ReadingError
from .table import Table
from .values.answers import affirmative

__all__ = [
    "Choice",
    "ColumnOverview",
    "OpenQuestion",
    "Question",
    "Reading",
    "ReadingError",
    "Table",
    "affirmative",
    "as_table",
    "overview",
    "read_like",
    "read_table",
    "read_text",
]
