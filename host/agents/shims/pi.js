// Passes pi's events to Sayso, and blocks a tool call unless Sayso lets it pass or the user confirms it.

import { randomUUID } from "node:crypto";
import { hook } from "./hook.js";

/**
 * The parts of pi's extension interface that are used here.
 * @typedef {{ provider: string, id: string, api: string, baseUrl?: string }} Model
 * @typedef {{ type: string, toolName?: string, input?: Record<string, unknown>, text?: string, source?: string }} Event
 * @typedef {object} Context
 * @property {string} cwd
 * @property {boolean} hasUI
 * @property {Model} [model]
 * @property {{ getSessionId(): string }} sessionManager
 * @property {{ isUsingOAuth(model: Model): boolean, getApiKeyForProvider(provider: string): Promise<string | undefined> }} modelRegistry
 * @property {{ confirm(title: string, text: string): Promise<boolean>, notify(text: string, level: string): void }} ui
 * @typedef {{ on(name: string, handler: (event: Event, ctx: Context) => Promise<unknown>): void }} Pi
 */

/**
 * The key with which Sayso can ask the session's model to judge. A subscription's token is for pi alone.
 * @param {Context} ctx
 * @returns {Promise<string | undefined>}
 */
async function sessionKey({ model, modelRegistry }) {
  try {
    return model && !modelRegistry.isUsingOAuth(model) ? await modelRegistry.getApiKeyForProvider(model.provider) : undefined;
  } catch {
    return undefined;
  }
}

/** @param {Pi} pi */
export default function sayso(pi) {
  /** Names the latest prompt, so that Sayso can tell if it missed one. @type {string | undefined} */
  let turn;
  /** One dialog at a time, since tools can run in parallel. @type {Promise<unknown>} */
  let dialogs = Promise.resolve();

  /**
   * @param {Event} event
   * @param {Context} ctx
   */
  async function send({ type, toolName, input, text, source }, ctx) {
    const { provider, id, api, baseUrl } = ctx.model ?? {};
    const { cwd, hasUI } = ctx;
    const context = { cwd, hasUI, turn, sessionId: ctx.sessionManager.getSessionId(), model: { provider, id, api, baseUrl } };
    const payload = { ctx: context, event: { type, toolName, input, text, source } };
    // Getting the key can mean running a command, so it is fetched only where the judge is named or asked.
    const key = ["session_start", "input", "tool_call"].includes(type) ? await sessionKey(ctx) : undefined;
    const answer = await hook(payload, { SAYSO_SESSION_KEY: key });
    for (const notice of answer.notices) {
      if (hasUI) ctx.ui.notify(notice, "warning");
      else console.error(notice);
    }
    return answer;
  }

  for (const name of ["session_start", "input", "tool_result", "agent_end", "session_shutdown"]) {
    pi.on(name, async (event, ctx) => {
      if (name === "input") turn = randomUUID();
      await send(event, ctx);
    });
  }

  pi.on("tool_call", async (event, ctx) => {
    const { decision, reason } = await send(event, ctx);
    if (decision === "pass") return undefined;
    if (decision === "block" || !ctx.hasUI) return { block: true, reason };
    // JSON escapes the control characters; the rest could hide or reorder text.
    const call = JSON.stringify(event.input).replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, encodeURIComponent);
    const confirmed = dialogs.then(() => ctx.ui.confirm(`Run this ${event.toolName} call?`, `${call}\n\n${reason}`));
    dialogs = confirmed.catch(() => undefined);
    if (await confirmed) return undefined;
    await send({ ...event, type: "tool_refused" }, ctx);
    return { block: true, reason: `The user refused this call. ${reason}` };
  });
}
