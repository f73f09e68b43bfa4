package bot;

import static org.junit.jupiter.api.Assertions.assertEquals;

import brisca.kit.Cards;
import brisca.v1.Card;
import brisca.v1.Observation;
import brisca.v1.Rules;
import brisca.v1.Suit;
import brisca.v1.Trick;
import brisca.v1.Turn;
import java.util.List;
import org.junit.jupiter.api.Test;

class BotTest {
  @Test
  void trumpsAnAce() {
    var hand = List.of(Card.CARD_COPAS_5, Card.CARD_ESPADAS_2, Card.CARD_BASTOS_12);
    var view =
        Observation.newBuilder()
            .setRules(Rules.newBuilder().setPlayers(2))
            .addAllHand(hand)
            .setTrump(Suit.SUIT_ESPADAS)
            .setFaceUp(Card.CARD_ESPADAS_4)
            .setStockSize(34)
            .addAllPoints(List.of(0, 0))
            .setTable(Trick.newBuilder().setLeader(1).addCards(Card.CARD_OROS_1));
    var turn = Turn.newBuilder().setObservation(view);
    hand.forEach(card -> turn.addLegalActions(Cards.play(card)));
    assertEquals(Cards.play(Card.CARD_ESPADAS_2), Bot.choose(turn.build()));
  }
}
