"""A team that an earlier version registered as `master` shares nothing with house:master."""

import pytest

from brisca.config.spec import BotSpec
from brisca.referee.tokens import token_hash
from tests.arena.support import Arena, refused
from tests.records.sample import make_folder
from tests.web.support import signed_in

TOKEN = "the token of the team master"


def add_tournament(path, master, **options):
    folder = make_folder(
        path, ["ana", "master"], matches=2, note="PRIVATE-NOTE", options={"arena": True, **options}
    )
    with folder.open(write=True) as store:
        store.update_entrant(store.tournaments()[-1].id, 2, "spec", master.to_json())
        store.set_token_hash("master", token_hash(TOKEN))


@pytest.mark.slow
def test_a_team_gets_nothing_of_a_house_bot_with_its_name(tmp_path):
    folder, house = tmp_path / "arena", BotSpec("master", "house", ("master",))
    add_tournament(folder, house)
    add_tournament(folder, house, challenge=True)
    add_tournament(folder, BotSpec("master", "remote"))
    with Arena(folder, "--web", "127.0.0.1:0") as arena:
        pages = signed_in(arena.output.partition("Pages at ")[2].split()[0], TOKEN)
        for number, is_own in ((1, False), (3, True)):
            match = f"t{number}-1-2-1a"
            assert ("PRIVATE-NOTE" in str(arena.call("GetReplay", TOKEN, match_id=match))) == is_own
            assert ("PRIVATE-NOTE" in pages.get(f"matches/{match}").text) == is_own
            assert (f"/team/replays/{number}" in pages.get("team").text) == is_own
            assert pages.get(f"team/replays/{number}").status == (200 if is_own else 404)
        with refused("NOT_FOUND"):
            arena.get("2", TOKEN)
        assert pages.get("tournaments/2").status == 404

        both = arena.get(arena.create("master", "house:master")).tournament
        assert list(both.bots) == ["master", "house:master"]
