import signal

# A shell's background job ignores SIGINT, and so would every command that the tests stop with it.
signal.signal(signal.SIGINT, signal.default_int_handler)
