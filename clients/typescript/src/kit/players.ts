import type { Action } from "../gen/brisca/v1/game.js";
import type * as referee from "../gen/brisca/v1/referee.js";
import {
  type MatchEnded,
  type MatchStarted,
  type Notice,
  PlayRequest,
  type RoundEnded,
} from "../gen/brisca/v1/referee.js";
import type { Observation } from "./cards.js";

/** A request for one move. */
export type Turn = referee.Turn & { observation: Observation };

/** A bot with memory. `runPlayers` makes one for each seat of each match. Any method may be `async`. */
export interface Player {
  /** One of the turn's legal actions. */
  choose(turn: Turn): Action | Promise<Action>;
  /** Called once, before the first turn. */
  matchStarted?(seat: number, started: MatchStarted): unknown;
  /** Called after each round that is played out, with the last trick, which no turn shows. */
  roundEnded?(ended: RoundEnded): unknown;
  /** The last call. */
  matchEnded?(ended: MatchEnded): unknown;
}

interface Seat {
  player?: Player;
  commitment?: string;
  /** It answers the seat's next turn. */
  hookError?: string;
  /** Whether the present stream has named the seat. */
  announced: boolean;
}

// Short enough that an error in every match at once fits the referee's 1 MiB.
const LONGEST_ERROR = 1000;
const LONGEST_NOTE = 200;

let noted = "";

/** Keeps up to 200 bytes in the replay, with the move that is being chosen. */
export function note(text: string): void {
  noted = String(text).slice(0, LONGEST_NOTE);
}

/** A player for each seat of each running match. */
export class Seats {
  private readonly running = new Map<string, Seat>();
  private hasPlayed = false;

  constructor(private readonly newPlayer: () => Player) {}

  beginStream(): void {
    for (const [key, seat] of this.running) {
      // What a working stream never named had ended while the bot was away, and its notice was lost.
      if (this.hasPlayed && !seat.announced) {
        this.running.delete(key);
      }
      seat.announced = false;
    }
    this.hasPlayed = false;
  }

  async hear({ matchId, seat: number, matchStarted, roundEnded, matchEnded }: Notice): Promise<void> {
    const key = `${number} ${matchId}`;
    let seat = this.running.get(key);
    try {
      // A resumed referee deals an interrupted match anew under its old id, and that is another match.
      if (matchStarted && seat?.commitment === matchStarted.dealCommitment) {
        seat.announced = true;
      } else if (matchStarted) {
        seat = { commitment: matchStarted.dealCommitment, announced: true };
        this.running.set(key, seat);
        await this.playerOf(seat).matchStarted?.(number, matchStarted);
      } else if (roundEnded) {
        await seat?.player?.roundEnded?.(roundEnded);
      } else if (matchEnded) {
        this.running.delete(key);
        await seat?.player?.matchEnded?.(matchEnded);
      }
    } catch (error) {
      (seat as Seat).hookError = failure(error);
    }
  }

  /** A request with the one reply. It is encoded here, since that fails if the bot returned no action. */
  async answer(turn: Turn): Promise<Uint8Array> {
    const encode = (action: Action | undefined, note: string, error = "") =>
      PlayRequest.encode({ hello: undefined, replies: [{ turnId: turn.id, action, error, note }] }).finish();
    const key = `${turn.observation.seat} ${turn.matchId}`;
    const seat = this.running.get(key) ?? { announced: true };
    const { hookError } = seat;
    this.running.set(key, seat);
    [this.hasPlayed, seat.hookError, noted] = [true, undefined, ""];
    try {
      return hookError
        ? encode(undefined, "", hookError)
        : encode(await this.playerOf(seat).choose(turn), noted);
    } catch (error) {
      return encode(undefined, "", failure(error));
    }
  }

  private playerOf(seat: Seat): Player {
    seat.player ??= this.newPlayer();
    return seat.player;
  }
}

function failure(error: unknown): string {
  console.error(error);
  return `threw ${String(error)}`.slice(0, LONGEST_ERROR);
}
