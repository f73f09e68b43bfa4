"""The organiser's reason for a correction is for the organiser and for that entrant."""

import pytest

from brisca.arena import messages
from brisca.config.spec import BotSpec
from brisca.records.folder import Folder
from brisca.results.cache import ResultsCache
from brisca.results.privacy import Reader
from brisca.web.report import make_report
from tests.e2e.support import brisca
from tests.records.sample import make_folder
from tests.web.support import KEY, Visitor, page, served


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("reasons") / "out")
    make_folder(folder.path)
    with folder.open(write=True) as store:
        for entrant in store.entrants(1):
            store.update_entrant(1, entrant.number, "spec", BotSpec(entrant.name, "remote").to_json())
    brisca("disqualify", folder.path, "bo", "--reason", "accused-wrongly")
    brisca("disqualify", folder.path, "bo", "--undo")
    brisca("disqualify", folder.path, "cy", "--reason", "accused-rightly")
    return folder


@pytest.mark.parametrize("show_private", [False, True])
def test_the_pages_and_the_report_keep_it_from_the_public(folder, show_private):
    with served(folder, show_private=show_private) as url:
        public = [page(url + path) for path in ("", "tournaments/1/bots/2", "tournaments/1/bots/3")]
        organiser = Visitor(url)
        organiser.get(f"organiser?key={KEY}")
        assert "accused-wrongly" in organiser.get("").text and "accused-rightly" in organiser.get("").text
    public.append(make_report(folder, None, replays=0, show_private=show_private)[0])
    assert "is disqualified." in public[0] and not any("accused" in text for text in public)


def test_the_api_gives_a_team_only_the_reasons_that_are_about_it(folder):
    with folder.open() as store:
        board = ResultsCache(1).board(store, 1, running=False)

    def reasons(reader):
        answer = str(messages.standings(board, reader))
        return {word for word in ("wrongly", "rightly") if word in answer}

    assert [reasons(Reader(team=name)) for name in ("ana", "bo", "cy")] == [set(), {"wrongly"}, {"rightly"}]
    assert reasons(Reader(everything_private=True, organiser=True)) == {"wrongly", "rightly"}
