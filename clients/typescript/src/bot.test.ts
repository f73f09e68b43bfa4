import assert from "node:assert/strict";
import { test } from "node:test";
import { choose } from "./bot.js";
import { Turn } from "./gen/brisca/v1/referee.js";
import { Card, type Turn as KitTurn, play, Suit } from "./kit/index.js";

test("trumps an ace", () => {
  const hand = [Card.COPAS_5, Card.ESPADAS_2, Card.BASTOS_12];
  const table = { leader: 1, cards: [Card.OROS_1] };
  const stock = { trump: Suit.ESPADAS, faceUp: Card.ESPADAS_4, stockSize: 34 };
  const observation = { rules: { players: 2 }, hand, table, points: [0, 0], ...stock };
  const turn = Turn.create({ observation, legalActions: hand.map(play) }) as KitTurn;
  assert.deepEqual(choose(turn), play(Card.ESPADAS_2));
});
