// The types of the data that frames.py and play/ send to the browser. Lists such as `hands` are indexed by seat, and
// pairs such as `points` by side.

interface Frame {
  /** The frame's name in a URL fragment. "2:17" means round 2 after its 17th move. */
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
  /** Who took the trick and its points, while a finished trick is on the table. Otherwise null. */
  taken: { seat: number; points: number } | null;
  /** The face-up trump card. It is null only if the round ended before the person saw any of its cards. */
  face_up: string | null;
  stock: number;
  points: [number, number];
  rounds_won: [number, number];
  /** The caption. Its first line describes the move, and a second line may say who took the trick. */
  text: string;
  /** The cards that were revealed by an exchange or a Black Hand. */
  shown: string[];
  /** The result in words if this frame ends a round or the match, and otherwise empty. */
  verdict: string;
  /** The time left in each seat's bank. This field and those below appear only in replays. */
  banks?: string[];
  timing?: string;
  note?: string;
  /**
   * Side 0's chance of winning the match, set when a trick begins or a round ends. `luck` is how much the cards that
   * were just dealt or drawn changed that chance.
   */
  chance?: number;
  luck?: number;
  /** True if `chance` was computed for perfect play in this round, and not estimated by the neural network. */
  exact?: boolean;
  /** The message to show at a fault whose details this reader may not see. */
  withheld?: string;
  /**
   * Set if the move lost much of the chance of winning. `better` is the card to use instead, or null for the Black
   * Hand.
   */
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
  /**
   * The allowed moves, such as "7o", "x7o" or "black". After a result, "round" or "match" continues and "stop" gives
   * up.
   */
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

/** The global that vendor/idiomorph.js defines. */
declare const Idiomorph: {
  morph(
    old: Element | null,
    fresh: Element | null,
    options: { callbacks: { beforeAttributeUpdated(name: string): boolean } },
  ): void;
};
