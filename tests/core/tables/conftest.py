import io

import pytest

from core.tables import read_table


@pytest.fixture(scope="session")
def read():
    """Read a file whose lines are written with ' / ' between them."""

    def read(lines, **overrides):
        return read_table(io.BytesIO(lines.replace(" / ", "\n").encode()), **overrides)

    return read


@pytest.fixture(scope="session")
def column(read):
    """Read a file whose column `v` holds these values."""

    def column(*values, **overrides):
        rows = [f"r{i}\t{value}" for i, value in enumerate(values)]
        return read("\n".join(["row\tv", *rows]), **overrides)

    return column


@pytest.fixture(scope="session")
def cells():
    """A table as plain lists, with None for each unseen cell."""

    def cells(table):
        frame = table.frame.astype(object)
        return frame.where(frame.notna(), None).to_dict("list")

    return cells
