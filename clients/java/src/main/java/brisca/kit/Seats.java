package brisca.kit;

import brisca.v1.Action;
import brisca.v1.Notice;
import brisca.v1.Reply;
import brisca.v1.Turn;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A player for each seat of each running match. */
final class Seats {
  // Short enough that an error in every match at once fits the referee's 1 MiB.
  private static final int LONGEST_ERROR = 1000;
  private static final int LONGEST_NOTE = 200;
  private static final AtomicReference<String> NOTE = new AtomicReference<>("");

  private record Key(String matchId, int seat) {}

  private final class Seat {
    Player player;
    String commitment;

    /** What the bot's code last threw. It answers the seat's next turn. */
    String error;

    /** Whether the present stream has named the seat. */
    boolean announced = true;

    void attempt(Consumer<Player> code) {
      try {
        player = Objects.requireNonNullElseGet(player, newPlayer);
        code.accept(player);
      } catch (Exception | AssertionError | StackOverflowError thrown) {
        thrown.printStackTrace();
        error = cut(thrown.toString(), LONGEST_ERROR);
      }
    }
  }

  private final Supplier<? extends Player> newPlayer;
  private final Map<Key, Seat> running = new HashMap<>();
  private boolean hasPlayed;

  Seats(Supplier<? extends Player> newPlayer) {
    this.newPlayer = newPlayer;
  }

  static void note(String text) {
    NOTE.set(cut(text, LONGEST_NOTE));
  }

  void beginStream() {
    // What a working stream never named had ended while the bot was away, and its notice was lost.
    running.values().removeIf(seat -> hasPlayed && !seat.announced);
    running.values().forEach(seat -> seat.announced = false);
    hasPlayed = false;
  }

  void hear(Notice notice) {
    var key = new Key(notice.getMatchId(), notice.getSeat());
    Seat seat = running.get(key);
    if (notice.hasMatchStarted()) {
      String commitment = notice.getMatchStarted().getDealCommitment();
      // A resumed referee deals an interrupted match anew under its old id: that is another match.
      if (seat == null || !commitment.equals(seat.commitment)) {
        seat = new Seat();
        seat.commitment = commitment;
        running.put(key, seat);
        seat.attempt(player -> player.matchStarted(key.seat(), notice.getMatchStarted()));
      }
      seat.announced = true;
    } else if (seat != null && notice.hasRoundEnded()) {
      seat.attempt(player -> player.roundEnded(notice.getRoundEnded()));
    } else if (seat != null && notice.hasMatchEnded()) {
      running.remove(key);
      seat.attempt(player -> player.matchEnded(notice.getMatchEnded()));
    }
  }

  Reply answer(Turn turn) {
    var key = new Key(turn.getMatchId(), turn.getObservation().getSeat());
    Seat seat = running.computeIfAbsent(key, absent -> new Seat());
    Reply.Builder reply = Reply.newBuilder().setTurnId(turn.getId());
    hasPlayed = true;
    NOTE.set("");
    if (seat.error == null) {
      seat.attempt(
          player -> {
            Action action = Objects.requireNonNull(player.choose(turn), "the bot chose null");
            reply.setAction(action).setNote(NOTE.get());
          });
    }
    reply.setError(Objects.toString(seat.error, ""));
    seat.error = null;
    return reply.build();
  }

  private static String cut(String text, int length) {
    return text.substring(0, Math.min(text.length(), length));
  }
}
