package brisca.kit;

import brisca.v1.Card;
import brisca.v1.Observation;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What a seat can work out about the hidden cards. */
public final class Hidden {
  private Hidden() {}

  /** The cards that the seat has never seen, ascending. Each is in the stock or another hand. */
  public static List<Card> unseen(Observation view) {
    Set<Card> seen = played(view);
    seen.addAll(view.getHandList());
    seen.add(view.getFaceUp());
    view.getExchangesList().forEach(exchange -> seen.add(exchange.getTaken()));
    List<Card> unseen = new ArrayList<>(Cards.DECK);
    unseen.removeAll(seen);
    return unseen;
  }

  /**
   * By seat, the cards that are sure to be in its hand. That is all of the seat's own hand. Another
   * seat shows a card by taking it in an exchange, or by drawing the face-up card.
   */
  public static List<List<Card>> known(Observation view) {
    int players = view.getRules().getPlayers();
    Map<Card, Integer> holders = new EnumMap<>(Card.class);
    view.getExchangesList().forEach(made -> holders.put(made.getTaken(), made.getSeat()));
    if (view.getStockSize() == 0) {
      var beforeLastDraw = view.getTricks(Cards.DECK.size() / players - Cards.HAND_SIZE - 1);
      holders.put(view.getFaceUp(), (beforeLastDraw.getWinningSeat() + players - 1) % players);
    }
    holders.keySet().removeAll(played(view));
    view.getHandList().forEach(card -> holders.put(card, view.getSeat()));
    List<List<Card>> hands = new ArrayList<>();
    while (hands.size() < players) {
      hands.add(new ArrayList<>());
    }
    holders.forEach((card, seat) -> hands.get(seat).add(card));
    return hands;
  }

  private static Set<Card> played(Observation view) {
    Set<Card> cards = EnumSet.noneOf(Card.class);
    cards.addAll(view.getTable().getCardsList());
    view.getTricksList().forEach(trick -> cards.addAll(trick.getCardsList()));
    return cards;
  }
}
