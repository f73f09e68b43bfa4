"""house:expert with its network alone: a bot to duel, to measure what the playouts and the endgame add."""

from brisca_bot import run
from brisca_bot.house import expert

if __name__ == "__main__":
    expert._SEARCH_FROM_STOCK = -1
    run(expert.choose)
