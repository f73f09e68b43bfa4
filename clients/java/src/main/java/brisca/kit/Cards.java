package brisca.kit;

import brisca.v1.Action;
import brisca.v1.ActionKind;
import brisca.v1.Card;
import brisca.v1.Observation;
import brisca.v1.Suit;
import brisca.v1.Trick;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What the cards are worth, and who takes a trick. */
public final class Cards {
  /** The 40 cards, ascending by code. */
  public static final List<Card> DECK =
      List.copyOf(EnumSet.range(Card.CARD_OROS_1, Card.CARD_BASTOS_12));

  static final int HAND_SIZE = 3;

  private static final int[] STRENGTH_BY_NUMBER = {0, 9, 0, 8, 1, 2, 3, 4, 0, 0, 5, 6, 7};
  // Shared, so that a playout makes none.
  private static final Map<Card, Action> PLAYS = new EnumMap<>(Card.class);

  static {
    var play = Action.newBuilder().setKind(ActionKind.ACTION_KIND_PLAY);
    DECK.forEach(card -> PLAYS.put(card, play.setCard(card).build()));
  }

  /** A card on the table, and the seat that played it. */
  public record Played(int seat, Card card) {}

  private Cards() {}

  /** The card's suit. */
  public static Suit suit(Card card) {
    return Suit.forNumber(card.getNumber() / 100);
  }

  /** The number on the card: 1 to 7, or 10 to 12. Protobuf's {@code getNumber} is its code. */
  public static int number(Card card) {
    return card.getNumber() % 100;
  }

  /** What the card scores. The deck holds 120. */
  public static int points(Card card) {
    return switch (number(card)) {
      case 1 -> 11;
      case 3 -> 10;
      case 12 -> 4;
      case 11 -> 3;
      case 10 -> 2;
      default -> 0;
    };
  }

  /** Compares cards of one suit, from 0 for the 2 to 9 for the 1. */
  public static int strength(Card card) {
    return STRENGTH_BY_NUMBER[number(card)];
  }

  /** Whether {@code card} takes the trick from {@code best}, which is winning it so far. */
  public static boolean beats(Card card, Card best, Suit trump) {
    return suit(card) == suit(best) ? strength(card) > strength(best) : suit(card) == trump;
  }

  /** The seat and card that are winning the trick on the table, if it has any cards. */
  public static Optional<Played> winning(Observation view) {
    Trick table = view.getTable();
    Played best = null;
    for (int i = 0; i < table.getCardsCount(); i++) {
      if (best == null || beats(table.getCards(i), best.card(), view.getTrump())) {
        best =
            new Played((table.getLeader() + i) % view.getRules().getPlayers(), table.getCards(i));
      }
    }
    return Optional.ofNullable(best);
  }

  /** The action that puts the card on the table. */
  public static Action play(Card card) {
    return PLAYS.get(card);
  }
}
