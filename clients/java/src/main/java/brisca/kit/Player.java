package brisca.kit;

import brisca.v1.Action;
import brisca.v1.MatchEnded;
import brisca.v1.MatchStarted;
import brisca.v1.RoundEnded;
import brisca.v1.Turn;

/** A bot with memory. {@link Kit#runPlayers} makes one for each seat of each match. */
public interface Player {
  /** One of the turn's legal actions. */
  Action choose(Turn turn);

  /** Called once, before the first turn. */
  default void matchStarted(int seat, MatchStarted started) {}

  /** Called after each round that is played out, with the last trick, which no turn shows. */
  default void roundEnded(RoundEnded ended) {}

  /** The last call. */
  default void matchEnded(MatchEnded ended) {}
}
