import re

import pytest

from tests.docs.pages import PAGES, prose_of


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_each_table_stands_alone_and_its_rows_are_equally_wide(path):
    for paragraph in prose_of(path).split("\n\n"):
        if "\n|---" in paragraph:
            lines = paragraph.strip().splitlines()
            assert [number for number, line in enumerate(lines) if line.startswith("|---")] == [1], lines[0]
            assert len({len(re.findall(r"(?<!\\)\|", line)) for line in lines}) == 1, lines[0]
