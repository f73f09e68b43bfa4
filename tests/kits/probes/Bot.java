package bot;

import brisca.kit.Hidden;
import brisca.kit.Kit;
import brisca.kit.Player;
import brisca.kit.Round;
import brisca.v1.Action;
import brisca.v1.Card;
import brisca.v1.MatchEnded;
import brisca.v1.MatchStarted;
import brisca.v1.Observation;
import brisca.v1.RoundEnded;
import brisca.v1.Turn;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Lets tests/kits/probe.py see the kit's model and hooks. */
public final class Bot implements Player {
  private String heard = "";

  private static List<Integer> codes(List<Card> cards) {
    return cards.stream().map(Card::getNumber).toList();
  }

  private static void describe(Round round, int players) {
    List<Integer> state =
        new ArrayList<>(List.of(round.toMove(), round.points(0), round.points(1)));
    round
        .result()
        .ifPresent(end -> state.addAll(List.of(end.getWinningSide(), end.getEndingValue())));
    var legal = round.legalActions().stream().map(a -> 1000 * a.getKindValue() + a.getCardValue());
    var lists =
        new ArrayList<>(List.of(state, legal.toList(), codes(round.table()), codes(round.stock())));
    for (int seat = 0; seat < players; seat++) {
      lists.add(codes(round.hand(seat)));
    }
    System.out.println(lists);
  }

  private static boolean applies(Round round, Action action) {
    try {
      round.apply(action);
      return true;
    } catch (IllegalArgumentException illegal) {
      return false;
    }
  }

  private static void follow(Observation view, List<Action> actions) {
    Round round = Round.deal(view.getRules(), view.getHandList(), view.getDealer());
    for (Action action : actions) {
      Round next = round.copy();
      applies(next, action);
      describe(round, view.getRules().getPlayers());
      if (!applies(round, action)) {
        System.out.println("[]");
      }
      round = next;
    }
    describe(round, view.getRules().getPlayers());
  }

  private static int playOut(Round round, Random random) {
    while (round.result().isEmpty()) {
      List<Action> actions = round.legalActions();
      round.apply(actions.get(random.nextInt(actions.size())));
    }
    return round.points(0);
  }

  @Override
  public void matchStarted(int seat, MatchStarted started) {
    heard += started.getSeats(seat);
  }

  @Override
  public void roundEnded(RoundEnded ended) {
    if (ended.getRound() == 0) {
      throw new IllegalStateException("oops");
    }
    heard += ended.getRound();
  }

  @Override
  public void matchEnded(MatchEnded ended) {
    System.out.println(heard + ended.getDealKey());
  }

  @Override
  public Action choose(Turn turn) {
    Observation view = turn.getObservation();
    var random = new Random(turn.getId());
    if ("deal".equals(turn.getMatchId())) {
      follow(view, turn.getLegalActionsList());
    } else if ("sample".equals(turn.getMatchId())) {
      var lists = new ArrayList<>(Hidden.known(view));
      lists.add(Hidden.unseen(view));
      System.out.println(lists.stream().map(Bot::codes).toList());
      for (int count = 0; count < turn.getSeed(); count++) {
        describe(Round.sample(view, random), view.getRules().getPlayers());
      }
    } else if ("play out".equals(turn.getMatchId())) {
      long points = 0;
      for (int count = 0; count < turn.getSeed(); count++) {
        points += playOut(Round.sample(view, random), random);
      }
      System.out.println(List.of(List.of(points)));
    } else if (!heard.isEmpty()) {
      Kit.note(heard);
    }
    return turn.getLegalActions(0);
  }

  public static void main(String[] args) throws InterruptedException {
    Kit.runPlayers(Bot::new, "probe ñ");
  }
}
