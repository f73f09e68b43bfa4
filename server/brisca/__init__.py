"""A referee for Brisca bot competitions."""

import os

__version__ = "0.1.0"

# gRPC's C core reads this once, when it is first imported, and chatters on standard error without it.
os.environ.setdefault("GRPC_VERBOSITY", "ERROR")
