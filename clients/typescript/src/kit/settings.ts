import { X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";

/** Where the referee is, and who this bot is. */
export interface Settings {
  address: string;
  token: string;
  practice: string;
  tls: boolean;
  ca?: string;
}

export function settingsFromEnv(): Settings {
  const [address, token, ca] = [env("BRISCA_ADDRESS"), env("BRISCA_TOKEN"), env("BRISCA_CA")];
  if (!/^(unix:.+|[^/\s]+:\d+)$/.test(address)) {
    throw new Error("set BRISCA_ADDRESS to the referee's HOST:PORT, or let `brisca run` start this bot");
  }
  if (!/^[ -~]+$/.test(token)) {
    throw new Error("set BRISCA_TOKEN to the token that the organiser gave you");
  }
  const tls = ca !== "" || !["", "0"].includes(env("BRISCA_TLS"));
  return { address, token, practice: env("BRISCA_PRACTICE"), tls, ca: ca ? readCertificates(ca) : undefined };
}

function env(name: string): string {
  return process.env[name]?.trim() ?? "";
}

function readCertificates(path: string): string {
  try {
    const pem = readFileSync(path, "utf8");
    new X509Certificate(pem);
    return pem;
  } catch {
    throw new Error(`BRISCA_CA must name a PEM certificate file: ${path}`);
  }
}
