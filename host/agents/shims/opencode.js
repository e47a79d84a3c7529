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
 * @typedef {{ providerID: string, modelID: string }} ModelName
 * @typedef {object} Provider
 * @property {string} id
 * @property {string} [key]
 * @property {{ baseURL?: string, apiKey?: string }} options
 * @property {Record<string, { api: { id: string, npm: string, url?: string } }>} models
 * @typedef {object} Client
 * @property {{ providers(): Promise<{ data?: { providers: Provider[] } }> }} config
 * @property {{ get(request: { path: { id: string } }): Promise<{ data?: { parentID?: string } }> }} session
 * @property {{ showToast(request: { body: object }): Promise<unknown> }} tui
 */

/** Sayso's names for the APIs behind opencode's provider packages. @type {Record<string, string>} */
const APIS = {
  "@ai-sdk/anthropic": "anthropic-messages",
  "@ai-sdk/openai": "openai-responses",
  "@ai-sdk/openai-compatible": "openai-chat",
};

/**
 * Where a session's model is, so that Sayso can ask it to judge.
 * @param {Client} client
 * @param {ModelName} name
 * @returns {Promise<{ model: object, key?: string }>}
 */
async function locate(client, { providerID, modelID }) {
  const listed = await client.config.providers().catch(() => undefined);
  const provider = listed?.data?.providers.find(({ id }) => id === providerID);
  const api = provider?.models[modelID]?.api;
  if (!provider || !api) return { model: { provider: providerID, id: modelID } };
  const baseUrl = provider.options.baseURL || api.url || undefined;
  const model = { provider: providerID, id: api.id, api: APIS[api.npm] ?? api.npm, baseUrl };
  return { model, key: provider.options.apiKey ?? provider.key };
}

/** @param {{ client: Client, directory: string }} plugin */
export async function Sayso({ client, directory }) {
  /** The session that the user talks to, for each session. @type {Map<string, string>} */
  const roots = new Map();
  /**
   * Each session's model, and a name for its latest prompt, so that Sayso can tell if it missed one.
   * @type {Map<string, { turn: string, model?: object, key?: string }>}
   */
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
    const { turn, model, key } = turns.get(session) ?? {};
    const answer = await hook({ session, cwd: directory, turn, model, ...payload }, { SAYSO_SESSION_KEY: key });
    // opencode gives the reason for a block to the model, and does not show it.
    const lines = answer.decision === "pass" ? answer.notices : [answer.reason, ...answer.notices];
    if (lines.length > 0) {
      const body = { message: lines.join("\n"), variant: "warning", duration: 20_000 };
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
    const marksSession = ["session.idle", "session.deleted"].includes(type);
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
     * @param {{ message: { model: ModelName }, parts: { text?: string, synthetic?: boolean }[] }} output
     */
    "chat.message": async ({ sessionID }, output) => {
      // Whatever fails here must not cost the user their prompt.
      if ((await rootOf(sessionID).catch(() => undefined)) !== sessionID) return;
      const isFirst = !turns.has(sessionID);
      const located = await locate(client, output.message.model).catch(() => undefined);
      turns.set(sessionID, { turn: randomUUID(), ...located });
      // opencode's own event comes before the model is known, and not at all when a session is resumed.
      if (isFirst) await send(sessionID, { type: "session.created" });
      const parts = output.parts.map(({ text, synthetic }) => ({ text, synthetic }));
      await send(sessionID, { output: { parts } });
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
