import type * as game from "../gen/brisca/v1/game.js";
import { type Action, ActionKind, type Card, type Suit } from "../gen/brisca/v1/game.js";

/** All that one seat may know. The referee always sends the rules and the table. */
export type Observation = game.Observation & { rules: game.Rules; table: game.Trick };

const WEAKEST_FIRST = [2, 4, 5, 6, 7, 10, 11, 12, 3, 1];
const POINTS: Record<number, number | undefined> = { 1: 11, 3: 10, 12: 4, 11: 3, 10: 2 };

export const HAND_SIZE = 3;

/** The 40 cards, ascending by code. */
export const DECK: readonly Card[] = [100, 200, 300, 400].flatMap((base) =>
  WEAKEST_FIRST.map((number) => base + number).sort((a, b) => a - b),
);

export function suit(card: Card): Suit {
  return Math.floor(card / 100);
}

/** The number on the card: 1 to 7, or 10 to 12. */
export function number(card: Card): number {
  return card % 100;
}

/** What the card scores. The deck holds 120. */
export function points(card: Card): number {
  return POINTS[number(card)] ?? 0;
}

/** Compares cards of one suit, from 0 for the 2 to 9 for the 1. */
export function strength(card: Card): number {
  return WEAKEST_FIRST.indexOf(number(card));
}

/** Whether `card` takes the trick from `best`, the card that is winning it so far. */
export function beats(card: Card, best: Card, trump: Suit): boolean {
  return suit(card) === suit(best) ? strength(card) > strength(best) : suit(card) === trump;
}

/** The seat and card that are winning the trick on the table, if it has any cards. */
export function winning({ rules, table, trump }: Observation): { seat: number; card: Card } | undefined {
  if (table.cards.length === 0) {
    return undefined;
  }
  const card = table.cards.reduce((best, next) => (beats(next, best, trump) ? next : best));
  return { seat: (table.leader + table.cards.indexOf(card)) % rules.players, card };
}

/** The action that puts the card on the table. */
export function play(card: Card): Action {
  return { kind: ActionKind.PLAY, card };
}
