import importlib
import signal

from brisca.blas import one_blas_thread

with one_blas_thread():
    importlib.import_module("numpy")

# A shell's background job ignores SIGINT, and so would every command that the tests stop with it.
signal.signal(signal.SIGINT, signal.default_int_handler)
