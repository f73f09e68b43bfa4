// Retries requests when the server, or a proxy in front of it, fails for a moment.

const PAUSES_MS = [500, 1500, 3000];

/**
 * Fetch a URL, and retry after a network error or a 5xx status. Return the response, or null if every try failed.
 * @param {string} address
 * @param {RequestInit} [options]
 */
export async function fetchPatiently(address, options) {
  for (const pause of [...PAUSES_MS, null]) {
    const answer = await fetch(address, options).catch(() => null);
    if (answer && answer.status < 500) return answer;
    if (pause) await new Promise((resolve) => setTimeout(resolve, pause));
  }
  return null;
}
