"""Rules objects to protocol messages, and back."""
