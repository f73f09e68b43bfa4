import itertools

from brisca.config.settings import settings_from
from brisca.config.spec import BotSpec, Entrant
from brisca.tournament.schedule import Schedule, new_secret, runs_of


def schedule(names, epoch=1, stored=None, **settings):
    """A name that starts with r is remote, and one in capitals is a reference."""
    entries = [
        Entrant(number, BotSpec(name, "remote" if name[0] == "r" else "house", reference=name.isupper()))
        for number, name in enumerate(names, 1)
    ]
    return Schedule(
        1, settings_from({"matches": 4, **settings}), entries, new_secret("x"), epoch, stored or {}
    )


def fixtures(planned):
    return [
        pairing.scheduled(deal, lane)
        for pairing in planned.pairings()
        for lane in (0, 1)
        for deal in itertools.chain(*pairing.lane_deals(lane))
    ]


def cards(planned):
    return {(fixture.sides, fixture.key) for fixture in fixtures(planned)}


def test_every_pair_meets_once_with_the_sides_shared_evenly():
    names = [f"{kind}{number}" for number in range(20) for kind in "rl"]
    planned = schedule(names)
    played = fixtures(planned)
    assert len({fixture.match_id for fixture in played}) == len(played) == planned.matches == 4 * 780
    assert sorted(fixture.sides for fixture in played) == sorted(2 * list(itertools.permutations(names, 2)))


def test_a_huge_schedule_is_not_built_in_advance():
    planned = schedule([f"bot{number}" for number in range(1000)], matches=10_000_000)
    assert next(planned.pairings()).matches == 10_000_000


def test_the_cards_depend_on_neither_the_order_of_entry_nor_the_rest_of_the_field():
    assert cards(schedule(["a", "b"])) < cards(schedule(["c", "b", "a"]))


def test_only_a_remote_bots_deals_change_with_the_epoch():
    kept = cards(schedule(["a", "b", "r"], epoch=1)) & cards(schedule(["a", "b", "r"], epoch=2))
    assert kept == cards(schedule(["a", "b"]))


def test_a_key_that_is_dealt_again_is_never_told_to_the_seats():
    for settings in ({}, {"deals": "independent"}, {"schedule": "gauntlet", "deals": "independent"}):
        played = fixtures(schedule(["a", "b", "r", "X" if "schedule" in settings else "x"], **settings))
        for fixture in played:
            assert fixture.key_is_reused == (sum(other.key == fixture.key for other in played) > 1)


def test_in_a_gauntlet_launched_entrants_meet_a_reference_on_the_same_deals():
    played = cards(schedule(["a", "z", "r", "M", "N"], schedule="gauntlet"))

    def deals(name):
        return {(sides.index(name), *(set(sides) - {name}), key) for sides, key in played if name in sides}

    assert len(played) == 24
    assert deals("a") == deals("z")
    assert not deals("a") & deals("r")


def test_resuming_is_the_schedule_minus_the_stored_deals():
    stored = runs_of(
        [
            (1, 2, 1),
            (1, 2, 1),
            (1, 2, 2),
            (1, 2, 5),
            (1, 3, 1),
            (1, 3, 2),
            (1, 3, 3),
            (1, 3, 4),
            (1, 3, 5),
            (1, 3, 6),
        ]
    )
    left = {fixture.deal_id for fixture in fixtures(schedule(["a", "b", "c"], stored=stored, matches=12))}
    assert {deal for deal in left if deal.startswith("1-")} == {"1-2-3", "1-2-4", "1-2-6"}
