"""The names of the bots that come with the referee, from the weakest to the strongest."""

HOUSE_PLAY = {
    "random": "0.1.0",
    "greedy": "0.1.0",
    "heuristic": "0.1.0",
    "expert": "0.1.0",
    "master": "0.2.0",
}
"""The name of each built-in (house) bot, mapped to the release in which its play last changed."""
HOUSE_BOTS = tuple(HOUSE_PLAY)
