package bot;

import brisca.kit.Cards;
import brisca.kit.Kit;
import brisca.kit.Round;
import brisca.v1.Action;
import brisca.v1.ActionKind;
import brisca.v1.Card;
import brisca.v1.Turn;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;

/** Tries each card in imagined rounds, plays them out greedily, and takes the best. */
public final class Bot {
  private static final int SAMPLES = 200;

  private Bot() {}

  private static int cost(Card card, Round round) {
    boolean takes =
        !round.table().isEmpty() && Cards.beats(card, round.table().get(0), round.trump());
    return Cards.strength(card) + (Cards.suit(card) == round.trump() ? 10 : 0) - (takes ? 20 : 0);
  }

  private static int playOut(Round round, Action first, int side) {
    Comparator<Card> byCost = Comparator.comparingInt(card -> cost(card, round));
    round.apply(first);
    while (round.result().isEmpty()) {
      round.apply(Cards.play(Collections.min(round.hand(round.toMove()), byCost)));
    }
    return round.points(side);
  }

  static Action choose(Turn turn) {
    var view = turn.getObservation();
    List<Action> actions = turn.getLegalActionsList();
    if (actions.get(actions.size() - 1).getKind() != ActionKind.ACTION_KIND_PLAY) {
      return actions.get(actions.size() - 1);
    }
    var random = new Random(100L * turn.getSeed() + view.getTricksCount());
    int[] totals = new int[actions.size()];
    for (int count = 0; count < SAMPLES; count++) {
      Round round = Round.sample(view, random);
      for (int i = 0; i < totals.length; i++) {
        totals[i] += playOut(round.copy(), actions.get(i), view.getSeat() % 2);
      }
    }
    int best = 0;
    for (int i = 1; i < totals.length; i++) {
      best = totals[i] > totals[best] ? i : best;
    }
    Kit.note("expects " + totals[best] / SAMPLES);
    return actions.get(best);
  }

  public static void main(String[] args) throws InterruptedException {
    Kit.run(Bot::choose, "search 1");
  }
}
