import { on } from "node:events";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { Worker } from "node:worker_threads";
import { PlayResponse } from "../gen/brisca/v1/referee.js";
import type { Answer, News, Start } from "./connection.js";
import { type Player, Seats, type Turn } from "./players.js";
import { type Settings, settingsFromEnv } from "./settings.js";

interface Options {
  /** Text that is recorded with the results, such as a commit hash. */
  version?: string;
}

/** Whether that module is the program, and not imported by one, such as a test. Give it `import.meta`. */
export function isMain({ url }: ImportMeta): boolean {
  return process.argv.length > 1 && createRequire(url).resolve(process.argv[1]) === fileURLToPath(url);
}

/**
 * Answers each turn with `choose`, one call at a time, and resolves when there is nothing more to play.
 * Exits the process if the referee refuses the bot or stays away.
 */
export function run(choose: Player["choose"], options: Options = {}): Promise<void> {
  return runPlayers(() => ({ choose }), options);
}

/** `run`, for a bot with memory. It calls `newPlayer` for each seat of each match. */
export async function runPlayers(newPlayer: () => Player, { version = "" }: Options = {}): Promise<void> {
  const seats = new Seats(newPlayer);
  const streamsEnded = new Int32Array(new SharedArrayBuffer(4));
  const start: Start = { settings: settingsOrExit(), version, streamsEnded };
  // `choose` blocks this thread's event loop, so pings and replies need another.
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
    const { welcome, notices, turns } = PlayResponse.decode(news.response);
    if (welcome) {
      seats.beginStream();
    }
    for (const notice of notices) {
      if (notice.fault) {
        print(`fault in match ${notice.matchId}: ${notice.fault.detail}`);
      } else if (notice.message) {
        print(notice.message);
      } else {
        await seats.hear(notice);
      }
    }
    for (const turn of turns) {
      if (Atomics.load(streamsEnded, 0) > news.stream) {
        break;
      }
      const request = await seats.answer(turn as Turn);
      connection.postMessage({ stream: news.stream, request, last: turn === turns.at(-1) } satisfies Answer);
    }
  }
  await connection.terminate();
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
