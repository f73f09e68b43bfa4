// What a seat can work out about the hidden cards, and full positions to play forward.

import type { Card } from "../gen/brisca/v1/game.js";
import { DECK, HAND_SIZE, type Observation } from "./cards.js";
import { Round } from "./round.js";

/** The cards that the seat has never seen, ascending. Each is in the stock or another hand. */
export function unseen(view: Observation): Card[] {
  const seen = new Set([
    ...played(view),
    ...view.hand,
    view.faceUp,
    ...view.exchanges.map(({ taken }) => taken),
  ]);
  return DECK.filter((card) => !seen.has(card));
}

/**
 * By seat, the cards that are sure to be in its hand. That is all of the seat's own hand.
 * Another seat shows a card by taking it in an exchange, or by drawing the face-up card.
 */
export function known(view: Observation): Card[][] {
  const { players } = view.rules;
  const holders = new Map(view.exchanges.map(({ taken, seat }) => [taken, seat]));
  if (view.stockSize === 0) {
    const drewFirst = view.tricks[DECK.length / players - HAND_SIZE - 1].winningSeat as number;
    holders.set(view.faceUp, (drewFirst + players - 1) % players);
  }
  for (const card of played(view)) {
    holders.delete(card);
  }
  return Array.from({ length: players }, (_, seat) =>
    seat === view.seat ? [...view.hand] : DECK.filter((card) => holders.get(card) === seat),
  );
}

/** A round that agrees with all that the seat knows. Every such round is equally likely. */
export function sample(view: Observation, random: () => number): Round {
  const { rules, table, tricks } = view;
  const hidden = unseen(view);
  for (let last = hidden.length - 1; last > 0; last--) {
    const other = Math.floor(random() * (last + 1));
    [hidden[last], hidden[other]] = [hidden[other], hidden[last]];
  }
  const hands = known(view);
  for (let place = 0; place < rules.players; place++) {
    const hand = hands[(table.leader + place) % rules.players];
    hand.push(...hidden.splice(0, view.hand.length - Number(place < table.cards.length) - hand.length));
  }
  return new Round({
    rules,
    trump: view.trump,
    hands,
    stock: view.stockSize ? [view.faceUp, ...hidden] : [],
    table: table.cards,
    toMove: view.seat,
    points: view.points,
    hasWonATrick: hands.map((_, seat) => tricks.some((trick) => trick.winningSeat === seat)),
    justExchanged: view.exchanges.some(
      (made) => made.seat === view.seat && made.tricksPlayed === tricks.length,
    ),
  });
}

/** Like `Math.random`, which takes no seed. It is a counter, put through MurmurHash3's final mix. */
export function seededRandom(seed: number): () => number {
  let counter = seed;
  return () => {
    counter = (counter + 0x9e3779b9) | 0;
    let bits = Math.imul(counter ^ (counter >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  };
}

function played({ table, tricks }: Observation): Card[] {
  return [...tricks, table].flatMap((trick) => trick.cards);
}
