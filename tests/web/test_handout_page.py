"""The handout in a real browser."""

import re

import pytest
from helpers import bundled

import ruledsl


@pytest.fixture
def tab(context):
    page = context.new_page()
    page.set_viewport_size({"width": 390, "height": 844})
    yield page
    page.close()


def test_it_fits_a_phone(tab):
    for name in ruledsl.bundled():
        tab.set_content(ruledsl.handout(bundled(name), "html", full=True))
        assert tab.evaluate("document.documentElement.scrollWidth") == 390, name


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_fudge_factor_prints_on_two_pages(tab, paper):
    tab.set_content(ruledsl.handout(bundled("fudge-factor"), "html"))
    assert len(re.findall(rb"/Type\s*/Page\b", tab.pdf(format=paper))) == 2
