// What frames.py and play/ send. Lists are by seat, and pairs by side.

interface Frame {
  /** Its place in a link: "2:17" is round 2 after its 17th move. */
  anchor: string;
  kind: "deal" | "play" | "exchange" | "black" | "fault" | "next";
  round: number;
  trick: number;
  dealer: number;
  /** The seat whose move or fault this is. */
  seat: number | null;
  to_move: number | null;
  hands: (string | null)[][];
  table: [seat: number, card: string][];
  /** Set while a finished trick is on the table. */
  taken: { seat: number; points: number } | null;
  /** Null only if the round ended before the person saw a card of it. */
  face_up: string | null;
  stock: number;
  points: [number, number];
  rounds_won: [number, number];
  /** The move, and on a second line who took the trick. */
  text: string;
  /** The cards of an exchange or a Black Hand. */
  shown: string[];
  /** The end of a round or of the match. */
  verdict: string;
  /** The rest are only in replays. */
  banks?: string[];
  timing?: string;
  note?: string;
  /** Side 0's chance of winning the match, as a trick begins or a round ends, and what the cards just added. */
  chance?: number;
  luck?: number;
  /** Set where `chance` assumes perfect play in this round, and is not a network's estimate. */
  exact?: boolean;
  /** What to say at a fault whose details this reader may not see. */
  withheld?: string;
  /** Set for a move that gave much away. `better` is a card of the hand, or null for the Black Hand. */
  costly?: { size: number; better: string | null; text: string };
}

interface Game {
  id: string;
  seats: string[];
  rounds_to_win: number;
}

interface Replay extends Game {
  frames: Frame[];
}

interface Turn {
  id: number;
  /** As text: "7o", "x7o" or "black". After a result, it is "round" or "match" for the next one, or "stop". */
  actions: string[];
}

type TableEvent =
  | { type: "match"; game: Game; seat: number }
  | { type: "frame"; frame: Frame }
  | { type: "turn"; turn: Turn }
  | { type: "answered" }
  | { type: "stored"; url: string; review: string; failure: string }
  | { type: "earlier"; urls: string[] }
  | { type: "over"; text: string; finished: boolean };

/** From vendor/idiomorph.js. */
declare const Idiomorph: {
  morph(
    old: Element | null,
    fresh: Element | null,
    options: { callbacks: { beforeAttributeUpdated(name: string): boolean } },
  ): void;
};
