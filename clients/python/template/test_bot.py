import unittest

from bot import choose

from brisca_bot import Card
from brisca_bot.testing import make_turn


class ChooseTest(unittest.TestCase):
    """Checks which move the bot chooses in positions that you set up."""

    def test_trumps_an_ace(self) -> None:
        turn = make_turn(hand="5c 2e 12b", face_up="4e", table="1o")
        self.assertEqual(choose(turn), Card.parse("2e"))
