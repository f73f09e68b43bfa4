import {
  type Action,
  ActionKind,
  type Card,
  RoundEnding,
  type RoundResult,
  type Rules,
  type Suit,
} from "../gen/brisca/v1/game.js";
import { beats, HAND_SIZE, play, points, suit } from "./cards.js";

/** All that decides how a round can go on. */
export interface Position {
  rules: Rules;
  trump: Suit;
  /** By seat, each ascending by code. */
  hands: Card[][];
  /** Drawn from the end, so the face-up card is the first. */
  stock: Card[];
  /** The trick being played, the leader's card first. */
  table: Card[];
  toMove: number;
  /** By side. */
  points: number[];
  /** By seat. */
  hasWonATrick: boolean[];
  /** Whether the seat to move has exchanged in this trick. */
  justExchanged: boolean;
  /** Unset until the round is over. */
  result?: RoundResult;
}

/** A position with every card known. Read its fields freely, and change it only through `apply`. */
export class Round implements Position {
  readonly rules: Rules;
  readonly trump: Suit;
  readonly hands: Card[][];
  readonly stock: Card[];
  table: Card[];
  toMove: number;
  readonly points: number[];
  readonly hasWonATrick: boolean[];
  justExchanged: boolean;
  result?: RoundResult;

  constructor(position: Position) {
    this.rules = position.rules;
    this.trump = position.trump;
    this.hands = position.hands.map((hand) => hand.toSorted(ascending));
    this.stock = [...position.stock];
    this.table = [...position.table];
    this.toMove = position.toMove;
    this.points = [...position.points];
    this.hasWonATrick = [...position.hasWonATrick];
    this.justExchanged = position.justExchanged;
    this.result = position.result;
  }

  /** A round that begins with these 40 cards, top card first. */
  static deal(rules: Rules, deck: readonly Card[], dealer: number): Round {
    const hands = Array.from({ length: rules.players }, (): Card[] => []);
    const dealt = HAND_SIZE * rules.players;
    for (let i = 0; i < dealt; i++) {
      hands[(dealer + 1 + i) % rules.players].push(deck[i]);
    }
    return new Round({
      rules,
      trump: suit(deck[dealt]),
      hands,
      stock: [deck[dealt], ...deck.slice(dealt + 1).reverse()],
      table: [],
      toMove: (dealer + 1) % rules.players,
      points: [0, 0],
      hasWonATrick: hands.map(() => false),
      justExchanged: false,
    });
  }

  copy(): Round {
    return new Round(this);
  }

  /** The plays in hand order, then an exchange, then a Black Hand. */
  legalActions(): Action[] {
    if (this.result) {
      return [];
    }
    const hand = this.hands[this.toMove];
    const actions = hand.map(play);
    const trumps = 100 * this.trump;
    if (this.rules.exchange && this.stock.length && this.hasWonATrick[this.toMove] && !this.justExchanged) {
      const card = trumps + (points(this.stock[0]) ? 7 : 2);
      if (hand.includes(card)) {
        actions.push({ kind: ActionKind.EXCHANGE, card });
      }
    }
    if (this.rules.blackHand && [1, 3, 12].every((number) => hand.includes(trumps + number))) {
      actions.push({ kind: ActionKind.BLACK_HAND, card: 0 });
    }
    return actions;
  }

  /** Makes a move for the seat to move. If it is illegal, throws and changes nothing. */
  apply({ kind, card }: Action): void {
    const hand = this.hands[this.toMove];
    const isPlay = kind === ActionKind.PLAY && !this.result && hand.includes(card);
    if (!isPlay && !this.legalActions().some((legal) => legal.kind === kind && legal.card === card)) {
      throw new Error(
        `${ActionKind[kind]} ${card} is not legal for seat ${this.toMove}, which holds ${hand}`,
      );
    }
    if (kind === ActionKind.BLACK_HAND) {
      this.end(this.toMove % 2, RoundEnding.BLACK_HAND);
      return;
    }
    hand.splice(hand.indexOf(card), 1);
    this.justExchanged = kind === ActionKind.EXCHANGE;
    if (this.justExchanged) {
      this.pickUp(this.toMove, this.stock[0]);
      this.stock[0] = card;
      return;
    }
    this.toMove = (this.toMove + 1) % this.rules.players;
    if (this.table.push(card) === this.rules.players) {
      this.finishTrick();
    }
  }

  private pickUp(seat: number, card: Card): void {
    const hand = this.hands[seat];
    hand.splice(hand.findLastIndex((held) => held < card) + 1, 0, card);
  }

  private finishTrick(): void {
    const { players } = this.rules;
    const best = this.table.reduce((best, next) => (beats(next, best, this.trump) ? next : best));
    const winner = (this.toMove + this.table.indexOf(best)) % players;
    this.points[winner % 2] += this.table.reduce((sum, card) => sum + points(card), 0);
    this.table = [];
    this.toMove = winner;
    this.hasWonATrick[winner] = true;
    for (let i = 0; i < players && this.stock.length; i++) {
      this.pickUp((winner + i) % players, this.stock.pop() as Card);
    }
    if (this.hands[winner].length === 0) {
      const lead = this.points[1] - this.points[0];
      this.end(lead ? Number(lead > 0) : winner % 2, lead ? RoundEnding.POINTS : RoundEnding.LAST_TRICK);
    }
  }

  private end(winningSide: number, ending: RoundEnding): void {
    this.result = { winningSide, points: [...this.points], ending };
  }
}

function ascending(a: Card, b: Card): number {
  return a - b;
}
