"""What a seat can work out about the hidden cards, and full positions to play forward."""

from brisca.analysis.hidden import known, sample, unseen

__all__ = ["known", "sample", "unseen"]
