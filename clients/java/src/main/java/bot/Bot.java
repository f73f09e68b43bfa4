package bot;

import brisca.kit.Cards;
import brisca.kit.Kit;
import brisca.v1.Action;
import brisca.v1.ActionKind;
import brisca.v1.Card;
import brisca.v1.Observation;
import brisca.v1.Suit;
import brisca.v1.Turn;
import java.util.Comparator;
import java.util.List;

/**
 * A Brisca bot. Change {@code choose}, then try it from this folder: brisca run . house:greedy
 *
 * <p>proto/brisca/v1/ describes everything in a turn.
 */
public final class Bot {
  private Bot() {}

  /** Takes each trick that it can, as cheaply as it can. */
  static Action choose(Turn turn) {
    // An exchange or a Black Hand comes after the plays.
    Action last = turn.getLegalActions(turn.getLegalActionsCount() - 1);
    if (last.getKind() != ActionKind.ACTION_KIND_PLAY) {
      return last;
    }
    Observation view = turn.getObservation();
    Suit trump = view.getTrump();
    List<Card> cheapestFirst = view.getHandList().stream().sorted(byCost(trump)).toList();
    var winning = Cards.winning(view);
    if (winning.isPresent() && winning.get().seat() % 2 != view.getSeat() % 2) {
      for (Card card : cheapestFirst) {
        if (Cards.beats(card, winning.get().card(), trump)) {
          return Cards.play(card);
        }
      }
    }
    return Cards.play(cheapestFirst.get(0));
  }

  private static Comparator<Card> byCost(Suit trump) {
    return Comparator.comparing((Card card) -> Cards.suit(card) == trump)
        .thenComparingInt(Cards::points)
        .thenComparingInt(Cards::strength)
        .thenComparing(Comparator.naturalOrder());
  }

  public static void main(String[] args) throws InterruptedException {
    Kit.run(Bot::choose);
  }
}
