// Connects a Brisca bot to the referee, and knows the game.

export {
  Action,
  ActionKind,
  Card,
  Exchange,
  RoundEnding,
  RoundResult,
  Rules,
  Suit,
  Trick,
} from "../gen/brisca/v1/game.js";
export { MatchEnded, MatchStarted, RoundEnded } from "../gen/brisca/v1/referee.js";
export { beats, DECK, number, type Observation, play, points, strength, suit, winning } from "./cards.js";
export * from "./hidden.js";
export { note, type Player, type Turn } from "./players.js";
export { Round } from "./round.js";
export { isMain, run, runPlayers } from "./run.js";
