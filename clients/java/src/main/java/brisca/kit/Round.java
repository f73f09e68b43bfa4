package brisca.kit;

import brisca.v1.Action;
import brisca.v1.ActionKind;
import brisca.v1.Card;
import brisca.v1.Observation;
import brisca.v1.RoundEnding;
import brisca.v1.RoundResult;
import brisca.v1.Rules;
import brisca.v1.Suit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;

/** A position with every card known. */
public final class Round {
  private static final Action BLACK_HAND =
      Action.newBuilder().setKind(ActionKind.ACTION_KIND_BLACK_HAND).build();

  private final Rules rules;
  private final Suit trump;
  private final List<List<Card>> hands = new ArrayList<>();
  private final List<Card> stock = new ArrayList<>();
  private final List<Card> table = new ArrayList<>();
  private final int[] points = new int[2];
  private final boolean[] hasWonATrick = new boolean[4];
  private int toMove;
  private boolean justExchanged;
  private RoundResult result;

  private Round(Rules rules, Suit trump, int toMove) {
    this.rules = rules;
    this.trump = trump;
    this.toMove = toMove;
    for (int seat = 0; seat < rules.getPlayers(); seat++) {
      hands.add(new ArrayList<>(Cards.HAND_SIZE));
    }
  }

  /** A round that begins with these 40 cards, top card first. */
  public static Round deal(Rules rules, List<Card> deck, int dealer) {
    int players = rules.getPlayers();
    int dealt = Cards.HAND_SIZE * players;
    var round = new Round(rules, Cards.suit(deck.get(dealt)), (dealer + 1) % players);
    for (int i = 0; i < dealt; i++) {
      round.pickUp((round.toMove + i) % players, deck.get(i));
    }
    round.stock.addAll(deck.subList(dealt, deck.size()));
    Collections.reverse(round.stock.subList(1, round.stock.size()));
    return round;
  }

  /** A round that agrees with all that the seat knows. Every such round is equally likely. */
  public static Round sample(Observation view, Random random) {
    var round = new Round(view.getRules(), view.getTrump(), view.getSeat());
    List<Card> hidden = Hidden.unseen(view);
    Collections.shuffle(hidden, random);
    List<List<Card>> known = Hidden.known(view);
    round.table.addAll(view.getTable().getCardsList());
    for (int place = 0; place < known.size(); place++) {
      int seat = (view.getTable().getLeader() + place) % known.size();
      int size = view.getHandCount() - (place < round.table.size() ? 1 : 0);
      round.hands.get(seat).addAll(known.get(seat));
      while (round.hands.get(seat).size() < size) {
        round.pickUp(seat, hidden.remove(hidden.size() - 1));
      }
    }
    if (view.getStockSize() > 0) {
      round.stock.add(view.getFaceUp());
      round.stock.addAll(hidden);
    }
    round.points[0] = view.getPoints(0);
    round.points[1] = view.getPoints(1);
    view.getTricksList().forEach(trick -> round.hasWonATrick[trick.getWinningSeat()] = true);
    round.justExchanged =
        view.getExchangesList().stream()
            .filter(made -> made.getTricksPlayed() == view.getTricksCount())
            .anyMatch(made -> made.getSeat() == view.getSeat());
    return round;
  }

  /** A round that can be played without changing this one. */
  public Round copy() {
    var twin = new Round(rules, trump, toMove);
    for (int seat = 0; seat < hands.size(); seat++) {
      twin.hands.get(seat).addAll(hands.get(seat));
      twin.hasWonATrick[seat] = hasWonATrick[seat];
    }
    twin.stock.addAll(stock);
    twin.table.addAll(table);
    System.arraycopy(points, 0, twin.points, 0, points.length);
    twin.justExchanged = justExchanged;
    twin.result = result;
    return twin;
  }

  public Suit trump() {
    return trump;
  }

  public int toMove() {
    return toMove;
  }

  /** Ascending by code. */
  public List<Card> hand(int seat) {
    return Collections.unmodifiableList(hands.get(seat));
  }

  /** Drawn from the end, so the face-up card is the first. */
  public List<Card> stock() {
    return Collections.unmodifiableList(stock);
  }

  /** The trick being played, the leader's card first. */
  public List<Card> table() {
    return Collections.unmodifiableList(table);
  }

  public int points(int side) {
    return points[side];
  }

  /** Empty until the round is over. */
  public Optional<RoundResult> result() {
    return Optional.ofNullable(result);
  }

  /** The plays in hand order, then an exchange, then a Black Hand. */
  public List<Action> legalActions() {
    List<Action> actions = new ArrayList<>(Cards.HAND_SIZE + 1);
    if (result != null) {
      return actions;
    }
    List<Card> hand = hands.get(toMove);
    for (Card card : hand) {
      actions.add(Cards.play(card));
    }
    if (rules.getExchange() && !stock.isEmpty() && hasWonATrick[toMove] && !justExchanged) {
      Card card = trumpCard(Cards.points(stock.get(0)) > 0 ? 7 : 2);
      if (hand.contains(card)) {
        var exchange = Action.newBuilder().setKind(ActionKind.ACTION_KIND_EXCHANGE);
        actions.add(exchange.setCard(card).build());
      }
    }
    if (rules.getBlackHand() && hand.equals(List.of(trumpCard(1), trumpCard(3), trumpCard(12)))) {
      actions.add(BLACK_HAND);
    }
    return actions;
  }

  /** Makes a move for the seat to move, or throws IllegalArgumentException and changes nothing. */
  public void apply(Action action) {
    List<Card> hand = hands.get(toMove);
    Card card = action.getCard();
    if (action.getKind() == ActionKind.ACTION_KIND_PLAY && result == null && hand.remove(card)) {
      play(card);
    } else if (!legalActions().contains(action)) {
      throw new IllegalArgumentException(
          "%s %s is not legal for seat %d, which holds %s"
              .formatted(action.getKind(), card, toMove, hand));
    } else if (action.getKind() == ActionKind.ACTION_KIND_EXCHANGE) {
      hand.remove(card);
      pickUp(toMove, stock.set(0, card));
      justExchanged = true;
    } else {
      end(toMove % 2, RoundEnding.ROUND_ENDING_BLACK_HAND);
    }
  }

  private Card trumpCard(int number) {
    return Card.forNumber(100 * trump.getNumber() + number);
  }

  private void pickUp(int seat, Card card) {
    List<Card> hand = hands.get(seat);
    hand.add(card);
    for (int i = hand.size() - 1; i > 0 && hand.get(i - 1).compareTo(card) > 0; i--) {
      Collections.swap(hand, i - 1, i);
    }
  }

  private void play(Card card) {
    int players = hands.size();
    table.add(card);
    toMove = (toMove + 1) % players;
    justExchanged = false;
    if (table.size() < players) {
      return;
    }
    int best = 0;
    int taken = 0;
    for (int i = 0; i < players; i++) {
      best = Cards.beats(table.get(i), table.get(best), trump) ? i : best;
      taken += Cards.points(table.get(i));
    }
    toMove = (toMove + best) % players;
    points[toMove % 2] += taken;
    hasWonATrick[toMove] = true;
    table.clear();
    for (int i = 0; i < players && !stock.isEmpty(); i++) {
      pickUp((toMove + i) % players, stock.remove(stock.size() - 1));
    }
    if (hands.get(toMove).isEmpty() && points[0] == points[1]) {
      end(toMove % 2, RoundEnding.ROUND_ENDING_LAST_TRICK);
    } else if (hands.get(toMove).isEmpty()) {
      end(points[0] > points[1] ? 0 : 1, RoundEnding.ROUND_ENDING_POINTS);
    }
  }

  private void end(int side, RoundEnding ending) {
    var ended = RoundResult.newBuilder().setWinningSide(side).setEnding(ending);
    result = ended.addPoints(points[0]).addPoints(points[1]).build();
  }
}
