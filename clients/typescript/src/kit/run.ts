import { on } from "node:events";
import { Worker } from "node:worker_threads";
import type { Action } from "../gen/brisca/v1/game.js";
import type * as referee from "../gen/brisca/v1/referee.js";
import { PlayRequest, PlayResponse } from "../gen/brisca/v1/referee.js";
import type { Observation } from "./cards.js";
import type { Answer, News, Start } from "./connection.js";
import { type Settings, settingsFromEnv } from "./settings.js";

/** A request for one move. */
export type Turn = referee.Turn & { observation: Observation };

type Choose = (turn: Turn) => Action | Promise<Action>;

// Short enough that an error in every match at once fits the referee's 1 MiB.
const LONGEST_ERROR = 1000;

/**
 * Answers each turn with `choose`, one call at a time, and resolves when there is nothing more to play.
 * Exits the process if the referee refuses the bot or stays away.
 */
export async function run(choose: Choose): Promise<void> {
  // `choose` blocks this thread's event loop, so pings and replies need another.
  const start: Start = { settings: settingsOrExit(), streamsEnded: new Int32Array(new SharedArrayBuffer(4)) };
  const connection = new Worker(new URL("./connection.js", import.meta.url), { workerData: start });
  for await (const [news] of on(connection, "message") as AsyncIterable<[News]>) {
    if (news.kind === "finished") {
      break;
    }
    if (news.kind === "failed") {
      exit(news.message, 1);
    }
    if (news.kind === "warning") {
      print(news.message);
      continue;
    }
    const { notices, turns } = PlayResponse.decode(news.response);
    for (const { matchId, fault, message } of notices) {
      if (fault) {
        print(`fault in match ${matchId}: ${fault.detail}`);
      } else if (message) {
        print(message);
      }
    }
    for (const turn of turns) {
      if (Atomics.load(start.streamsEnded, 0) > news.stream) {
        break;
      }
      const request = await reply(choose, turn as Turn);
      connection.postMessage({ stream: news.stream, request, last: turn === turns.at(-1) } satisfies Answer);
    }
  }
  await connection.terminate();
}

async function reply(choose: Choose, turn: Turn): Promise<Uint8Array> {
  const encode = (action: Action | undefined, error: string) =>
    PlayRequest.encode({
      hello: undefined,
      replies: [{ turnId: turn.id, action, error, note: "" }],
    }).finish();
  try {
    return encode(await choose(turn), "");
  } catch (error) {
    console.error(error);
    return encode(undefined, `threw ${String(error)}`.slice(0, LONGEST_ERROR));
  }
}

function settingsOrExit(): Settings {
  try {
    return settingsFromEnv();
  } catch (error) {
    exit((error as Error).message, 2);
  }
}

function print(message: string): void {
  console.error(`brisca: ${message}`);
}

function exit(message: string, status: number): never {
  print(message);
  process.exit(status);
}
