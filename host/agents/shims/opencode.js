// Passes opencode's events to Sayso, and blocks a tool call unless Sayso lets it pass.

import { randomUUID } from "node:crypto";
import { hook } from "./hook.js";

/**
 * The parts of opencode's plugin interface that are used here.
 * @typedef {{ sessionID: string, tool?: string, callID?: string, args?: unknown }} Input
 * @typedef {object} Properties
 * @property {string} sessionID
 * @property {string} [id]
 * @property {string} [requestID]
 * @property {{ callID: string }} [tool]
 * @typedef {object} Client
 * @property {{ get(request: { path: { id: string } }): Promise<{ data?: { parentID?: string } }> }} session
 * @property {{ showToast(request: { body: object }): Promise<unknown> }} tui
 */

/** @param {{ client: Client, directory: string }} plugin */
export async function Sayso({ client, directory }) {
  /** The session that the user talks to, for each session. @type {Map<string, string>} */
  const roots = new Map();
  /** Names each session's latest prompt, so that Sayso can tell if it missed one. @type {Map<string, string>} */
  const turns = new Map();
  /** The calls under way, by their own ids and those of their dialogs. @type {Map<string | undefined, Input>} */
  const calls = new Map();

  /**
   * A subagent has a session of its own, whose prompts another model wrote.
   * @param {string} id
   * @returns {Promise<string>}
   */
  async function rootOf(id) {
    const known = roots.get(id);
    if (known) return known;
    const parent = (await client.session.get({ path: { id } })).data?.parentID;
    const root = parent ? await rootOf(parent) : id;
    roots.set(id, root);
    return root;
  }

  /**
   * @param {string} id
   * @param {object} payload
   */
  async function send(id, payload) {
    const session = await rootOf(id);
    const answer = await hook({ session, cwd: directory, turn: turns.get(session), ...payload });
    if (answer.notices.length > 0) {
      const body = { message: answer.notices.join("\n"), variant: "warning", duration: 20_000 };
      client.tui.showToast({ body }).catch(() => undefined);
    }
    return answer;
  }

  /** @param {{ type: string, properties: Properties }} event */
  async function observe({ type, properties }) {
    const { sessionID, id, requestID, tool } = properties;
    if (type === "permission.asked" || type === "permission.replied") {
      const input = calls.get(tool?.callID ?? requestID);
      if (!input) return;
      if (id) calls.set(id, input);
      await send(sessionID, { type, properties, input });
    } else if (type === "session.idle") {
      for (const [key, input] of calls) if (input.sessionID === sessionID) calls.delete(key);
    }
    const marksSession = ["session.created", "session.idle", "session.deleted"].includes(type);
    if (marksSession && (await rootOf(sessionID)) === sessionID) await send(sessionID, { type, properties });
  }

  /** opencode does not wait for an event's handler, so this keeps them in order. @type {Promise<unknown>} */
  let observed = Promise.resolve();

  return {
    /** @param {{ event: { type: string, properties: Properties } }} bus */
    event: async ({ event }) => {
      observed = observed.then(() => observe(event)).catch(() => undefined);
      await observed;
    },
    /**
     * @param {Input} input
     * @param {{ message: { model?: object }, parts: { text?: string, synthetic?: boolean }[] }} output
     */
    "chat.message": async ({ sessionID }, output) => {
      // Whatever fails here must not cost the user their prompt.
      if ((await rootOf(sessionID).catch(() => undefined)) !== sessionID) return;
      turns.set(sessionID, randomUUID());
      const parts = output.parts.map(({ text, synthetic }) => ({ text, synthetic }));
      await send(sessionID, { output: { message: { model: output.message.model }, parts } });
    },
    /**
     * @param {Input} input
     * @param {{ args: unknown }} output
     */
    "tool.execute.before": async (input, { args }) => {
      const { decision, reason } = await send(input.sessionID, { input, output: { args } });
      if (decision !== "pass") throw new Error(reason);
      calls.set(input.callID, { ...input, args });
    },
    /** @param {Input} input */
    "tool.execute.after": async (input) => {
      await observed;
      await send(input.sessionID, { input });
    },
  };
}
