// Tries each card in imagined rounds, plays them out greedily, and takes the one that scored best.

import type { Action, Card, Round, Turn } from "./kit/index.js";
import {
  ActionKind,
  beats,
  isMain,
  note,
  play,
  run,
  sample,
  seededRandom,
  strength,
  suit,
} from "./kit/index.js";

const SAMPLES = 200;

function playOut(round: Round, first: Action, side: number): number {
  const takes = (card: Card) => round.table.length > 0 && beats(card, round.table[0], round.trump);
  const cost = (card: Card) =>
    strength(card) + (suit(card) === round.trump ? 10 : 0) - (takes(card) ? 20 : 0);
  round.apply(first);
  while (!round.result) {
    round.apply(play(round.hands[round.toMove].reduce((a, b) => (cost(b) < cost(a) ? b : a))));
  }
  return round.points[side];
}

export function choose({ observation: view, legalActions: actions, seed }: Turn): Action {
  const last = actions[actions.length - 1];
  if (last.kind !== ActionKind.PLAY) {
    return last;
  }
  const random = seededRandom(seed + view.tricks.length);
  const totals = actions.map(() => 0);
  for (let count = 0; count < SAMPLES; count++) {
    const round = sample(view, random);
    for (const [i, action] of actions.entries()) {
      totals[i] += playOut(round.copy(), action, view.seat % 2);
    }
  }
  const best = Math.max(...totals);
  note(`expects ${Math.floor(best / SAMPLES)}`);
  return actions[totals.indexOf(best)];
}

if (isMain(import.meta)) {
  await run(choose, { version: "search 1" });
}
