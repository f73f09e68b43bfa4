package brisca.kit;

import brisca.v1.Action;
import brisca.v1.Card;
import brisca.v1.Clock;
import brisca.v1.Hello;
import brisca.v1.MatchStarted;
import brisca.v1.Notice;
import brisca.v1.Observation;
import brisca.v1.PlayResponse;
import brisca.v1.Rules;
import brisca.v1.Trick;
import brisca.v1.Turn;
import io.grpc.Status;
import io.grpc.Status.Code;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Connects a Brisca bot to the referee. */
public final class Kit {
  private static final int MATCHES_AT_ONCE = 256;
  private static final long FIRST_PAUSE_MS = 50;
  private static final long LONGEST_PAUSE_MS = 1000;
  private static final Duration PATIENCE = Duration.ofMinutes(5);
  private static final Set<Code> LOST =
      Set.of(Code.UNAVAILABLE, Code.UNKNOWN, Code.INTERNAL, Code.CANCELLED, Code.DEADLINE_EXCEEDED);

  private final Settings settings;
  private final Seats seats;
  private final Hello.Builder hello;
  private boolean welcomed;

  private Kit(Settings settings, Seats seats, String version) {
    this.settings = settings;
    this.seats = seats;
    hello =
        Hello.newBuilder()
            .setMatchesAtOnce(MATCHES_AT_ONCE)
            .setInstanceId(UUID.randomUUID().toString())
            .setVersion(version)
            .setPractice(settings.practice());
  }

  /**
   * Answers each turn with {@code choose}, on this thread, and returns when there is nothing more
   * to play. Exits the process if the referee refuses the bot or stays away.
   */
  public static void run(Function<Turn, Action> choose) throws InterruptedException {
    run(choose, "");
  }

  /** The version is text that is recorded with the results, such as a commit hash. */
  public static void run(Function<Turn, Action> choose, String version)
      throws InterruptedException {
    Player forgetful = choose::apply;
    runPlayers(() -> forgetful, version);
  }

  /** {@code run}, for a bot with memory. It calls {@code newPlayer} for each seat of each match. */
  public static void runPlayers(Supplier<? extends Player> newPlayer) throws InterruptedException {
    runPlayers(newPlayer, "");
  }

  /** Likewise, with a version. */
  public static void runPlayers(Supplier<? extends Player> newPlayer, String version)
      throws InterruptedException {
    loadMessages();
    try {
      new Kit(Settings.fromEnv(), new Seats(newPlayer), version).playToTheEnd();
    } catch (IllegalArgumentException error) {
      exit(error.getMessage(), 2);
    }
  }

  /** Keeps up to 200 bytes in the replay, with the move that is being chosen. */
  public static void note(String text) {
    Seats.note(text);
  }

  /** Java would otherwise load these classes while the first turn's clock runs. */
  private static void loadMessages() {
    var view = Observation.newBuilder().addHand(Card.CARD_OROS_1);
    view.setRules(Rules.getDefaultInstance()).setTable(Trick.getDefaultInstance());
    var action = Cards.play(Card.CARD_OROS_1);
    var turn = Turn.newBuilder().setObservation(view).setClock(Clock.newBuilder());
    var seats = new Seats(() -> asked -> asked.getLegalActions(0));
    seats.beginStream();
    seats.hear(Notice.newBuilder().setMatchStarted(MatchStarted.newBuilder()).build());
    seats.answer(turn.addLegalActions(action).build()).toByteArray();
  }

  private void playToTheEnd() throws InterruptedException {
    long pause = FIRST_PAUSE_MS;
    long lastHeard = System.nanoTime();
    boolean met = false;
    boolean reported = false;
    for (Status ending = playStream(); !ending.isOk(); ending = playStream()) {
      if (!LOST.contains(ending.getCode())) {
        exit("the referee refused this bot: " + cause(ending), 1);
      }
      if (welcomed) {
        pause = FIRST_PAUSE_MS;
        lastHeard = System.nanoTime();
        met = true;
        reported = false;
      }
      // gRPC has no code for this.
      if (!met && causes(ending).anyMatch(CertificateException.class::isInstance)) {
        String cure = ", check BRISCA_CA and the host's name: ";
        exit("cannot trust " + settings.address() + cure + cause(ending), 1);
      }
      // A referee that launched the bot ends it too, so it cannot be gone, however long it is
      // stopped.
      boolean launched = System.getenv("BRISCA_LAUNCHED") != null;
      if (!launched && System.nanoTime() - lastHeard > PATIENCE.toNanos()) {
        exit("gave up on the referee at " + settings.address() + ": " + cause(ending), 1);
      }
      if (!reported) {
        print("no referee at " + settings.address() + ", trying again: " + cause(ending));
        if (!met) {
          print("if it is running, check BRISCA_ADDRESS and BRISCA_TLS");
        }
        reported = true;
      }
      Thread.sleep(ThreadLocalRandom.current().nextLong(pause / 2, pause));
      pause = Math.min(2 * pause, LONGEST_PAUSE_MS);
    }
  }

  private Status playStream() throws InterruptedException {
    welcomed = false;
    try (var connection = new Connection(settings, hello.build())) {
      for (var next = connection.read(); next.isPresent(); next = connection.read()) {
        handle(next.get(), connection);
      }
      return connection.ending();
    }
  }

  private void handle(PlayResponse response, Connection connection) {
    if (response.hasWelcome()) {
      welcomed = true;
      hello.clearPractice();
      seats.beginStream();
    }
    for (Notice notice : response.getNoticesList()) {
      if (notice.hasFault()) {
        print("fault in match " + notice.getMatchId() + ": " + notice.getFault().getDetail());
      } else if (notice.hasMessage()) {
        print(notice.getMessage());
      } else {
        seats.hear(notice);
      }
    }
    for (Turn turn : response.getTurnsList()) {
      if (connection.ending() == null) {
        connection.add(seats.answer(turn));
      }
    }
    connection.flush();
  }

  private static String cause(Status status) {
    String text = Objects.toString(status.getDescription(), status.getCode().name());
    return causes(status).reduce((outer, inner) -> inner).map(Throwable::toString).orElse(text);
  }

  private static Stream<Throwable> causes(Status status) {
    return Stream.iterate(status.getCause(), Objects::nonNull, Throwable::getCause);
  }

  private static void print(String message) {
    System.err.println("brisca: " + message);
  }

  private static void exit(String message, int status) {
    print(message);
    System.exit(status);
  }
}
