import unittest

from bot import choose


class MoveTest(unittest.TestCase):
    """Checks which move the bot chooses in positions that you set up."""

    def test_trumps_an_ace(self) -> None:
        hand = ["CARD_COPAS_5", "CARD_ESPADAS_2", "CARD_BASTOS_12"]
        table = {"leader": 1, "cards": ["CARD_OROS_1"]}
        turn = {
            "observation": {"seat": 0, "hand": hand, "trump": "SUIT_ESPADAS", "table": table},
            "legal_actions": [{"kind": "ACTION_KIND_PLAY", "card": card} for card in hand],
        }
        self.assertEqual(choose(turn)["card"], "CARD_ESPADAS_2")
