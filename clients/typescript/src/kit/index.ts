// Connects a Brisca bot to the referee, and knows the cards.

export { Action, ActionKind, Card, Exchange, Rules, Suit, Trick } from "../gen/brisca/v1/game.js";
export * from "./cards.js";
export * from "./run.js";
