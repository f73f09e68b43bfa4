// A Brisca bot. Change `choose`, then try it from this folder: brisca run . house:greedy
//
// proto/brisca/v1/ describes everything in a turn.

import type { Action, Card, Turn } from "./kit/index.js";
import { ActionKind, beats, isMain, play, points, run, strength, suit, winning } from "./kit/index.js";

/** Takes each trick that it can, as cheaply as it can. */
export function choose(turn: Turn): Action {
  // An exchange or a Black Hand comes after the plays.
  const last = turn.legalActions[turn.legalActions.length - 1];
  if (last.kind !== ActionKind.PLAY) {
    return last;
  }
  const { hand, seat, trump } = turn.observation;
  const cost = (card: Card) => (suit(card) === trump ? 1000 : 0) + 10 * points(card) + strength(card);
  const cheapestFirst = hand.toSorted((a, b) => cost(a) - cost(b) || a - b);
  const best = winning(turn.observation);
  if (best && best.seat % 2 !== seat % 2) {
    return play(cheapestFirst.find((card) => beats(card, best.card, trump)) ?? cheapestFirst[0]);
  }
  return play(cheapestFirst[0]);
}

if (isMain(import.meta)) {
  await run(choose);
}
