// The gate: a component and a constitution, with the embedder's log and model to serve them.
//
// It decides nothing itself. Its one judgment is to honour an `allow` only if the same call stored it.

import { createHmac, randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import { isDeepStrictEqual } from "node:util";
import { Answerer } from "./answers.js";
import { CONTRACT, Fault, loadComponent, sha256 } from "./component.js";
import { placesOf } from "./places.js";
import { asked, callOf, flatten, plain, sizeOf } from "./wire.js";

/** @import { Component, Exports, Imports, Wit } from "./component.js" */
/** @import { Assessment, Circumstances, Decision, Entry, Options, Question, Request } from "./types.js" */

const MAX_CALL_BYTES = 4 << 20;
/** How many of the user's messages are used. */
const MAX_PROMPTS = 32;
const MODEL_MS = 15_000;
const RECORD_MS = 3_000;
/** How many decisions may wait for their opinion. */
const MAX_AWAITED = 1024;
/** How often one call may use each import. */
const ALLOWANCE = { status: 8, append: 1, ask: 1 };
/** What a pass is told while a real answer is on its way. Its result is thrown away. */
const STOPGAP = {
  status: { fault: "waiting", current: false },
  append: { tag: "err", val: { tag: "busy" } },
  ask: failure("timeout", "waiting"),
};
const LATE = Symbol("late");

/**
 * @param {string} code
 * @param {string} detail
 */
function failure(code, detail) {
  return { tag: "err", val: { code, detail } };
}

/** @param {unknown} error */
function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * What `work` gives, or `LATE` once `ms` have passed.
 * @template T
 * @param {T | PromiseLike<T>} work
 * @param {number} ms
 * @returns {Promise<T | typeof LATE>}
 */
function within(work, ms) {
  /** @type {NodeJS.Timeout} */
  let timer;
  /** @type {Promise<typeof LATE>} */
  const late = new Promise((resolve) => (timer = setTimeout(resolve, ms, LATE)));
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}

/**
 * Stands for a call that could not be assessed, which only a human can let through.
 * @param {unknown} error
 * @returns {Assessment}
 */
function undecided(error) {
  const fault = error instanceof Fault ? error : new Fault("module_trap", `the policy module failed: ${messageOf(error)}`);
  const reason = `A human must decide, because ${fault.message}.`;
  return { needs: "human", risk: null, code: fault.code, reason, cause: null, effects: [] };
}

/**
 * What an export gives: its result, or the questions that must be answered first, which jco throws.
 * @param {() => Wit} run
 * @returns {{result?: Wit, queries?: Wit[]}}
 */
function pending(run) {
  try {
    return { result: run() };
  } catch (error) {
    if (Array.isArray(error)) return { queries: error };
    throw error;
  }
}

/** An open gate. Any number of calls can be under way at once. */
export class Gate {
  #options;
  #component;
  #places;
  #digests;
  /** @type {Uint8Array} */
  #rules;
  /** @type {{exports: Exports, imports?: Imports}[]} */
  #idle = [];
  /** @type {string | undefined} */
  #failedAppend;
  /** Names calls without revealing them. */
  #key = randomBytes(32);
  /**
   * The numbers of the records that await an opinion, by their call.
   * @type {Map<string, number | undefined>}
   */
  #awaited = new Map();

  /**
   * Puts the module and the constitution in force. Rejects if either cannot be used.
   * @param {Options} options
   */
  static async open(options) {
    if (typeof options.log?.append !== "function") throw new TypeError("a gate needs a log with an append function");
    if (![undefined, "shadow", "enforce"].includes(options.mode)) throw new TypeError("mode is shadow or enforce");
    const yaml = options.constitution === undefined ? undefined : await readFile(options.constitution);
    const component = await loadComponent(options.module);
    const gate = new Gate({ ...options }, component, yaml);
    for (const bytes of [component.bytes, yaml]) if (bytes) await options.log.keep?.(sha256(bytes), bytes);
    return gate;
  }

  /**
   * @private
   * @param {Options} options
   * @param {Component} component
   * @param {Uint8Array | undefined} yaml
   */
  constructor(options, component, yaml) {
    this.#options = options;
    this.#component = component;
    this.#places = placesOf(options);
    this.#digests = { module: component.digest, constitution: yaml ? sha256(yaml) : null, config: null };
    try {
      this.#rules = this.#instantiate().exports.compile(yaml);
    } catch (error) {
      // jco throws the error case of a result as it is.
      if (!Array.isArray(error)) throw error;
      const list = error.map((mistake) => mistake.message).join("; ");
      throw new Error(`the constitution is not valid: ${list}`, { cause: error });
    }
  }

  /**
   * What a call would do and whose say-so that needs. Asks no model and records nothing.
   * @param {Request} request
   * @returns {Assessment}
   */
  explain(request) {
    const call = callOf(request, this.#places.cwd, this.#component.record);
    try {
      const { request, context, answerer } = this.#prepare(call, []);
      for (;;) {
        const { result, queries } = this.#use((exports) => pending(() => exports.explain(request, context)));
        if (!queries) return plain(result);
        answerer.answer(queries);
      }
    } catch (error) {
      return undecided(error);
    }
  }

  /**
   * Runs the whole gate and records the decision. Whatever goes wrong on the way ends in a `defer`, and only
   * a malformed request rejects.
   * @param {Request} request
   * @param {Circumstances} [circumstances]
   * @returns {Promise<Decision>}
   */
  decide(request, circumstances) {
    return this.#hear("decide", request, circumstances?.signal);
  }

  /**
   * Asks the model about a call whose decision had `opine` set, and records its opinion. Do not make the agent
   * wait for this, and do not act on it.
   * @param {Request} request
   * @returns {Promise<Decision>}
   */
  opine(request) {
    return this.#hear("opine", request, undefined);
  }

  #instantiate() {
    /** @type {{exports: Exports, imports?: Imports}} */
    const instance = {
      exports: this.#component.instantiate((name, argument) => {
        if (!instance.imports) throw new Fault("import_misuse", `the policy module called \`${name}\` from a pure function`);
        return instance.imports(name, argument);
      }),
    };
    return instance;
  }

  /**
   * Lends an instance to `work`. One that fails is dropped, so a trap spoils no later call.
   * @param {(exports: Exports) => Wit} work
   * @param {Imports} [imports]
   */
  #use(work, imports) {
    let instance = this.#idle.pop();
    if (!instance) (instance = this.#instantiate()).exports.load(this.#rules);
    instance.imports = imports;
    const result = work(instance.exports);
    instance.imports = undefined;
    this.#idle.push(instance);
    return result;
  }

  /**
   * @param {string} text
   * @returns {string}
   */
  #redact(text) {
    return this.#use((exports) => exports.redact(text));
  }

  /**
   * Redacts a call and answers the first questions about it.
   * @param {Wit} call
   * @param {string[]} prompts What the user wrote, newest first.
   */
  #prepare(call, prompts) {
    if (sizeOf(call) > MAX_CALL_BYTES) {
      throw new Fault("too_large", `the call is larger than ${MAX_CALL_BYTES >> 20} MiB, the most that is read`);
    }
    const { mode = "shadow", model, actors } = this.#options;
    const { record } = this.#component;
    const places = record(this.#places.places);
    const { request, queries } = this.#use((exports) => exports.prepare(call, places));
    const context = record({
      places,
      answers: [],
      agent: actors?.agent ?? "coding_agent",
      operator: actors?.operator ?? "human_maintainer",
      pinned: false,
      config: { tag: "valid", val: record({ version: 2, mode, judge: mode === "enforce" || model !== undefined }) },
      stage: "sole",
      session: record({ observed: true, turnRecorded: true, prompts: [] }),
    });
    const answerer = new Answerer(context, () => prompts.map((prompt) => this.#redact(prompt)));
    answerer.answer(queries);
    return { request, context, answerer };
  }

  /**
   * The answer to `append`, or the promise of it. It has the record's number, if the log gave one.
   * @param {Entry} entry
   * @returns {Wit}
   */
  #append(entry) {
    const stored = (/** @type {unknown} */ seq) => ({ tag: "ok", seq: Number.isInteger(seq) ? seq : undefined });
    const refused = (/** @type {unknown} */ error) => {
      this.#failedAppend ??= `a write failed: ${messageOf(error)}`;
      return { tag: "err", val: { tag: "unavailable", val: messageOf(error) } };
    };
    // A decision that is stored too late would read as one that was honoured.
    const late = (/** @type {PromiseLike<unknown>} */ storing) => {
      if (entry.kind === "decision") {
        const { origin, digests, request } = entry.body;
        const message = "The decision was not acknowledged, because it was stored too late.";
        const body = { origin, digests, request, code: "review_unacknowledged", message };
        storing.then((seq) => this.#append({ kind: "failure", body: { ...body, withdraws: stored(seq).seq } }), refused);
      }
      return STOPGAP.append;
    };
    try {
      const result = /** @type {any} */ (this.#options.log.append(entry));
      if (typeof result?.then !== "function") return stored(result);
      return within(result, RECORD_MS).then((outcome) => (outcome === LATE ? late(result) : stored(outcome)), refused);
    } catch (error) {
      return refused(error);
    }
  }

  /**
   * The answer to `ask`. It is recorded as the component sees it, so it is redacted first.
   * @param {Question} question
   * @param {AbortSignal | undefined} signal
   */
  async #ask(question, signal) {
    const { model, timeoutMs = MODEL_MS } = this.#options;
    if (!model) return failure("no-model", "this host was given no model");
    const stop = new AbortController();
    const abort = () => stop.abort();
    signal?.addEventListener("abort", abort);
    let text;
    try {
      text = await within(model.ask(question, stop.signal), timeoutMs);
    } catch (error) {
      return failure("model-error", this.#redact(messageOf(error)));
    } finally {
      signal?.removeEventListener("abort", abort);
    }
    if (text === LATE) {
      abort();
      return failure("timeout", "the answer came too late");
    }
    if (typeof text !== "string") return failure("model-error", "the model's answer is not a string");
    return { tag: "ok", val: { text: this.#redact(text), model: String(model.name), reused: false } };
  }

  /**
   * Calls an export whose imports may answer with a promise, which WebAssembly cannot wait for. The component
   * is deterministic, so it is run again from the start with the answers so far, until none is missing.
   * @param {(exports: Exports) => Wit} work
   * @param {Imports} produce Called once for each answer.
   */
  async #converse(work, produce) {
    /** @type {{name: string, argument: Wit, answer: Wit}[]} */
    const heard = [];
    for (;;) {
      const left = { ...ALLOWANCE };
      let position = 0;
      const waiting = () => heard.at(-1)?.answer instanceof Promise;
      const result = this.#use(work, (name, argument) => {
        if (left[name]-- === 0) throw new Fault("import_misuse", `the policy module called \`${name}\` too often`);
        if (position === heard.length && !waiting()) heard.push({ name, argument, answer: produce(name, argument) });
        const earlier = heard[position++];
        if (!earlier || earlier.answer instanceof Promise) return STOPGAP[name];
        if (earlier.name === name && isDeepStrictEqual(earlier.argument, argument)) return earlier.answer;
        throw new Fault("import_misuse", "the policy module asked something else when it was run again");
      });
      if (!waiting()) return { ...result, heard };
      const last = heard[heard.length - 1];
      last.answer = await last.answer;
    }
  }

  /**
   * @param {"decide" | "opine"} name
   * @param {Request} raw
   * @param {AbortSignal | undefined} signal
   * @returns {Promise<Decision>}
   */
  async #hear(name, raw, signal) {
    const started = performance.now();
    const call = callOf(raw, this.#places.cwd, this.#component.record);
    const { log, mode = "shadow" } = this.#options;
    const digests = this.#digests;
    const id = raw.id ?? createHmac("sha256", this.#key).update(JSON.stringify(plain(call))).digest("hex").slice(0, 32);
    const origin = { agent: "embedded", session: raw.session ?? "", call: id };
    const awaited = JSON.stringify(origin);
    const follows = name === "opine" ? this.#awaited.get(awaited) : undefined;
    /** @type {unknown} */
    let recorded = null;
    /** @type {number | undefined} */
    let seq;
    try {
      const prompts = [...(raw.messages ?? []), ...(raw.intent == null ? [] : [raw.intent])];
      const { request, context, answerer } = this.#prepare(call, prompts.slice(-MAX_PROMPTS).reverse());
      recorded = plain(request);
      /** @type {unknown[]} */
      const exchanges = [];
      /** @type {Imports} */
      const produce = (used, argument) => {
        if (used === "status") {
          const fault = (log.fault ? log.fault() : this.#failedAppend) ?? undefined;
          const health = { fault, current: !signal?.aborted };
          exchanges.push({ status: plain(health) });
          return health;
        }
        if (used === "ask") {
          const [began, answering] = [performance.now(), this.#ask({ ...argument }, signal)];
          // If this pass traps, nobody awaits the answer, and its rejection must not end the process.
          answering.then((answer) => exchanges.push({ ask: asked(argument, answer, performance.now() - began) })).catch(() => {});
          return answering;
        }
        const inputs = { contract: CONTRACT, origin, follows, digests, request: recorded, context: plain(context) };
        const micros = Math.round((performance.now() - started) * 1000);
        const body = { ...inputs, exchanges, decision: plain(argument), micros, project: context.places.workspace[0] };
        return this.#append({ kind: name === "decide" ? "decision" : "opinion", body });
      };
      for (;;) {
        const run = (/** @type {Exports} */ exports) => pending(() => exports[name](request, context));
        const { result, queries, heard } = await this.#converse(run, produce);
        const stored = heard.find((/** @type {Wit} */ use) => use.name === "append" && use.answer.tag === "ok");
        seq ??= stored?.answer.seq;
        if (queries) {
          if (heard.length > 0) throw new Fault("import_misuse", "the policy module used an import before its last round");
          answerer.answer(queries);
          continue;
        }
        if (result.verdict === "allow" && !isDeepStrictEqual(stored?.argument, result)) {
          throw new Fault("allow_unrecorded", "the policy module allowed without a synced record");
        }
        this.#awaited.delete(awaited);
        if (result.opine) this.#awaited.set(awaited, seq);
        if (this.#awaited.size > MAX_AWAITED) this.#awaited.delete(this.#awaited.keys().next().value ?? "");
        return flatten(plain(result));
      }
    } catch (error) {
      const assessment = undecided(error);
      const { code, reason: message } = assessment;
      const body = { origin, digests, request: recorded, withdraws: seq, code, message };
      const appended = await this.#append({ kind: "failure", body });
      const warnings = appended.tag === "ok" ? [] : ["This was not recorded."];
      return flatten({ verdict: "defer", code, message, mode, assessment, judgment: null, tripped: [], opine: false, warnings });
    }
  }
}
