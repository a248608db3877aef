import pytest

from tests.manual.pages import RELEASE, ROOT, pages_in
from tests.support.released import released_program


@pytest.fixture(scope="session")
def released_pages(tmp_path_factory):
    return pages_in(released_program(tmp_path_factory.mktemp("released"), RELEASE).folder)


@pytest.fixture(params=["today", RELEASE])
def pages(request):
    """Today's docs, and then the last release's, since whoever followed those must be able to go on."""
    return request.getfixturevalue("released_pages") if request.param == RELEASE else pages_in(ROOT)
