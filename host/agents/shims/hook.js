// Sayso's shim. `sayso install` writes this file anew, and `sayso uninstall` removes it.

import { execFile } from "node:child_process";

const COMMAND = ["sayso"];

/** Longer than Sayso's own deadline. */
const TIMEOUT_MS = 60_000;

/** @typedef {{ decision: "pass" | "ask" | "block", reason: string, notices: string[] }} Answer */

/**
 * Sends one event to Sayso. It never throws: without a proper answer, a human has to be asked.
 * @param {object} payload
 * @param {Record<string, string | undefined>} [variables] Added to the environment.
 * @returns {Promise<Answer>}
 */
async function hook(payload, variables) {
  try {
    /** @type {string} */
    const output = await new Promise((resolve, reject) => {
      const input = JSON.stringify(payload);
      const env = { ...process.env, ...variables };
      const options = { env, timeout: TIMEOUT_MS, killSignal: /** @type {const} */ ("SIGKILL") };
      const child = execFile(COMMAND[0], COMMAND.slice(1), options, (error, stdout) =>
        error ? reject(new Error(String(error.signal ?? error.code))) : resolve(stdout),
      );
      // If it stops reading, the way it ends tells why.
      child.stdin?.on("error", () => undefined).end(input);
    });
    const answer = JSON.parse(output);
    if (["pass", "ask", "block"].includes(answer.decision) && Array.isArray(answer.notices)) return answer;
    throw new Error("not an answer");
  } catch (error) {
    const why = error instanceof Error ? error.message : error;
    const reason = `Sayso did not answer (${why}). Run \`sayso doctor\` in a terminal to see how to mend it.`;
    return { decision: "ask", reason, notices: [] };
  }
}

export { hook };
