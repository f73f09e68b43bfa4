import pytest

from tests.arena.hosting import need_sandbox
from tests.web.every_page import photograph_all


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_every_page_fits_a_phone_and_a_desktop_with_the_longest_names(browser, tmp_path):
    need_sandbox()
    assert photograph_all(browser, tmp_path, tmp_path / "screenshots") == []
