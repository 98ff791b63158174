"""Which line of a chart leads where."""

import pytest

from ruledsl.analysis.figures import Axis, Panel, Series
from ruledsl.analysis.lineups import leads


def test_leads_end_at_steps_crossings_and_gaps():
    runs = {"falling": [(0, 10), (10, 0)], "stepped": [(0, 4), (8, 4), (8, 1), (12, 1)]}
    series = tuple(Series(name, "", "", (), (tuple(run),)) for name, run in runs.items())
    panel = Panel("lines", Axis("x"), Axis("y"), series)
    found = leads(panel)
    assert [each.names for each in found] == [("falling",), ("stepped",), ("falling",), ("stepped",)]
    assert [each.end for each in found] == pytest.approx([6, 8, 9, 12])
    assert [each.end for each in leads(panel, lowest=True)] == pytest.approx([6, 8, 9, 10, 12])
