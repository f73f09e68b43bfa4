import { X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import tls from "node:tls";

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
  const settings = { address, token, practice: env("BRISCA_PRACTICE") };
  if (ca) return { ...settings, tls: true, ca: readCertificates(ca) };
  if (/^(1|true|yes|on)$/i.test(env("BRISCA_TLS"))) return { ...settings, tls: true, ca: authorities() };
  if (/^(0|false|no|off|)$/i.test(env("BRISCA_TLS"))) return { ...settings, tls: false };
  throw new Error("BRISCA_TLS must be 1 or 0");
}

/** Node's own and the system's. Before 22.15 Node cannot list them, and trusts only its own. */
function authorities(): string | undefined {
  const list = (tls as { getCACertificates?: (store: string) => string[] }).getCACertificates;
  if (!list || process.env.GRPC_DEFAULT_SSL_ROOTS_FILE_PATH) return undefined;
  return [...list("default"), ...list("system")].join("\n");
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
