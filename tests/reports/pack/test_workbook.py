import io

from openpyxl import load_workbook

from npi.reports.pack import workbook
from npi.services.decisions.vetoes import veto
from npi.services.reviews.packs import draft_pack
from tests.reports.reviewed import Atlas


def test_a_row_is_tall_enough_for_its_text_and_a_column_wide_enough_for_its_title(store, clock):
    atlas = Atlas(store)
    veto(*atlas.acting("ads-lead"), "dvt", "ads", "Loss diverges. " * 12)
    sheet = load_workbook(io.BytesIO(workbook.render(draft_pack(*atlas.here, "dvt"))))["Blockers"]
    assert (sheet.column_dimensions["A"].width, sheet.row_dimensions[2].height) == (70, 4 * 15)
    assert sheet.column_dimensions["C"].width > len("Clears by")
