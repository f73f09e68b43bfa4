// The worker thread that keeps the stream to the referee. It only carries bytes: run.ts reads and writes them.

import { randomUUID } from "node:crypto";
import { isIP } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { checkServerIdentity } from "node:tls";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { Client, credentials, Metadata, type StatusObject, status } from "@grpc/grpc-js";
import { PlayRequest, RefereeServiceService } from "../gen/brisca/v1/referee.js";
import type { Settings } from "./settings.js";

export interface Start {
  settings: Settings;
  version: string;
  /** Shared, so that a bot in the middle of a batch sees that its stream has ended. */
  streamsEnded: Int32Array;
}

export type News =
  | { kind: "response"; stream: number; response: Uint8Array }
  | { kind: "warning"; message: string }
  | { kind: "failed"; message: string }
  | { kind: "finished" };

export interface Answer {
  stream: number;
  request: Uint8Array;
  /** Whether it ends its batch. */
  last: boolean;
}

const MATCHES_AT_ONCE = 256;
// Half of the 10 ms that the protocol allows, since timers run late.
const HOLD_MS = 5;
const KEEPALIVE_MS = 20_000;
const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 1000;
const PATIENCE_MS = 300_000;
const LOST = [
  status.UNAVAILABLE,
  status.UNKNOWN,
  status.INTERNAL,
  status.CANCELLED,
  status.DEADLINE_EXCEEDED,
];

const bot = parentPort as MessagePort;
const { settings, version, streamsEnded } = workerData as Start;
const instanceId = randomUUID();

async function playToTheEnd(): Promise<News> {
  const { address } = settings;
  let [pause, lastHeard, met, reported] = [FIRST_PAUSE_MS, performance.now(), false, false];
  for (;;) {
    const { code, details, welcomed } = await playStream();
    if (code === status.OK) {
      return { kind: "finished" };
    }
    if (!LOST.includes(code)) {
      return { kind: "failed", message: `the referee refused this bot: ${details}` };
    }
    if (welcomed) {
      [pause, lastHeard, met, reported] = [FIRST_PAUSE_MS, performance.now(), true, false];
    }
    // gRPC has no code for this.
    if (!met && details.includes("certificate")) {
      return {
        kind: "failed",
        message: `cannot trust ${address}, check BRISCA_CA and the host's name: ${details}`,
      };
    }
    // A referee that launched the bot ends it too, so it cannot be gone, however long it is stopped.
    if (!process.env.BRISCA_LAUNCHED && performance.now() - lastHeard > PATIENCE_MS) {
      return { kind: "failed", message: `gave up on the referee at ${address}: ${details}` };
    }
    if (!reported) {
      tell({ kind: "warning", message: `no referee at ${address}, trying again: ${details}` });
      if (!met) {
        tell({ kind: "warning", message: "if it is running, check BRISCA_ADDRESS and BRISCA_TLS" });
      }
      reported = true;
    }
    await sleep((pause * (1 + Math.random())) / 2);
    pause = Math.min(2 * pause, LONGEST_PAUSE_MS);
  }
}

async function playStream(): Promise<StatusObject & { welcomed: boolean }> {
  const stream = Atomics.load(streamsEnded, 0);
  const client = dial();
  const metadata = new Metadata();
  metadata.set("authorization", `Bearer ${settings.token}`);
  const same = (bytes: Buffer) => bytes;
  const call = client.makeBidiStreamRequest(RefereeServiceService.play.path, same, same, metadata);
  const hello = { matchesAtOnce: MATCHES_AT_ONCE, instanceId, version, practice: settings.practice };
  call.write(Buffer.from(PlayRequest.encode(PlayRequest.create({ hello })).finish()));

  let welcomed = false;
  // grpc-js would wait for ever on a peer that accepts the connection and says nothing.
  const silence = setTimeout(() => call.cancel(), KEEPALIVE_MS);
  call.on("data", (response: Buffer) => {
    clearTimeout(silence);
    [welcomed, settings.practice] = [true, ""];
    tell({ kind: "response", stream, response });
  });

  const held: Uint8Array[] = [];
  let timer: NodeJS.Timeout | undefined;
  const flush = () => {
    clearTimeout(timer);
    // Encoded requests, joined, are one request with all their replies.
    call.write(Buffer.concat(held.splice(0)));
  };
  const collect = (answer: Answer) => {
    if (answer.stream === stream) {
      held.push(answer.request);
      if (answer.last) {
        flush();
      } else if (held.length === 1) {
        timer = setTimeout(flush, HOLD_MS);
      }
    }
  };
  bot.on("message", collect);

  // The status says all that the error does.
  const ending = await new Promise<StatusObject>((resolve) =>
    call.on("error", () => {}).on("status", resolve),
  );
  Atomics.add(streamsEnded, 0, 1);
  bot.off("message", collect);
  clearTimeout(timer);
  clearTimeout(silence);
  client.close();
  return { ...ending, welcomed };
}

function dial(): Client {
  const { address, tls, ca } = settings;
  const local = /^(unix:|localhost:|127\.|\[::1\]:)/.test(address);
  const host = address.replace(/^\[|\]?:\d+$/g, "");
  const security = tls
    ? credentials.createSsl(ca ? Buffer.from(ca) : null, null, null, {
        checkServerIdentity: (_, certificate) => checkServerIdentity(host, certificate),
      })
    : credentials.createInsecure();
  return new Client(address, security, {
    // gRPC would send an IP address as the server's name, which TLS forbids. It is still checked, above.
    ...(tls && isIP(host) ? { "grpc.ssl_target_name_override": "referee.invalid" } : {}),
    "grpc.enable_http_proxy": local ? 0 : 1,
    "grpc.keepalive_time_ms": KEEPALIVE_MS,
    "grpc.keepalive_timeout_ms": KEEPALIVE_MS,
    "grpc.max_receive_message_length": 16 << 20,
    // A shared connection would add gRPC's own backoff, which grows to minutes.
    "grpc.use_local_subchannel_pool": 1,
    "grpc.enable_retries": 0,
  });
}

function tell(news: News): void {
  bot.postMessage(news);
}

tell(await playToTheEnd());
