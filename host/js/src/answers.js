// Answers the component's questions during one call. `wit/gate.wit` specifies each kind.

import { Fault } from "./component.js";
import { attempt, probes } from "./probe.js";

/** @import { Wit } from "./component.js" */

const MAX_ROUNDS = 16;
const MAX_QUERIES = 4096;

/** One call's questions. It adds their answers to the call's context. */
export class Answerer {
  #context;
  /** @type {Record<string, (body: Wit) => unknown>} */
  #kinds;
  #rounds = 0;
  /** @type {{secret: string, alias: string}[]} */
  #aliases = [];

  /**
   * @param {Wit} context
   * @param {() => string[]} prompts What the user wrote, redacted, newest first.
   */
  constructor(context, prompts) {
    /** @type {string | undefined} */
    let held;
    this.#context = context;
    this.#kinds = {
      ...probes(),
      // This host has no pins.
      layers: () => ({ Ok: [] }),
      prompts: () => (context.session.prompts = prompts()).length,
      hold: ({ text }) => ((held = text), true),
      contents: () => held,
    };
  }

  /**
   * Answers one round of questions.
   * @param {Wit[]} queries
   */
  answer(queries) {
    const { answers } = this.#context;
    if (++this.#rounds > MAX_ROUNDS || answers.length + queries.length > MAX_QUERIES) {
      const limits = `${MAX_ROUNDS} rounds of questions, or ${MAX_QUERIES} in all`;
      throw new Fault("too_many_questions", `the policy module had more than ${limits}`);
    }
    for (const { id, kind, body } of queries) {
      const value = attempt(() => (kind === "alias" ? this.#adopt(JSON.parse(body)) : this.#lookUp(kind, body)));
      answers.push({ id, value });
    }
  }

  /**
   * From now on `alias` stands for a token in a path, so that no record holds the token.
   * @param {{secret: string, alias: string}} pair
   */
  #adopt({ secret, alias }) {
    const { places, answers } = this.#context;
    Object.assign(places, JSON.parse(JSON.stringify(places).replaceAll(secret, alias)));
    for (const answer of answers) answer.value = answer.value?.replaceAll(secret, alias);
    this.#aliases.push({ secret, alias });
    return "true";
  }

  /**
   * @param {string} kind
   * @param {string} body
   */
  #lookUp(kind, body) {
    if (!Object.hasOwn(this.#kinds, kind)) return undefined;
    const real = this.#aliases.reduce((text, { secret, alias }) => text.replaceAll(alias, secret), body);
    const value = JSON.stringify(this.#kinds[kind](JSON.parse(real)));
    // A file that is named like an alias could not be told from the one behind it.
    if (value === undefined || this.#aliases.some(({ alias }) => value.includes(alias))) return undefined;
    return this.#aliases.reduce((text, { secret, alias }) => text.replaceAll(secret, alias), value);
  }
}
