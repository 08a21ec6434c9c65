"""The comparison of learners as a page of its own. The workspace's report has the same section."""

from rcm.challengers.results import Comparison
from rcm.report.page import render


def comparison_page(comparison: Comparison, title: str, zone: str = "UTC") -> bytes:
    return render("comparison_page.html", zone, comparison=comparison, title=title)
