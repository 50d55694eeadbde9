"""Bars on an axis of numbers or dates."""

import pytest


def test_bars_at_uneven_dates_are_equally_wide_and_do_not_overlap(show):
    data = 'data: {d: {csv: "day,y\\n2026-01-01,1\\n2026-01-02,2\\n2026-01-12,3"}}'
    bars = show("x: day, y: y, layers: [{geom: bar}]", data=data).columns()
    widths = [right - left for left, right in zip(bars["xmin"], bars["xmax"])]
    assert widths == pytest.approx([widths[0]] * 3)
    assert bars["xmin"][0] < bars["xmax"][0] < bars["xmin"][1]
