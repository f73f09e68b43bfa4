"""The bots that ship with the referee. Each is a module with a function `choose(turn)`."""
