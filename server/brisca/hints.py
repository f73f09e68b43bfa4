"""The wording of the hint that may follow a failure, which the referee and the Python kit share."""

TIME_IS_SHORT = "the turn's time is nearly up, and "
"""How the stdio bridge begins its warning about a silent program. A timeout quotes the rest."""


def with_cure(failure: str, cure: str) -> str:
    return f"{failure}\nCure: {cure}" if cure else failure
