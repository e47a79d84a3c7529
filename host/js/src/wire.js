// Converts between the JSON that Sayso's users and logs see and the contract's values in jco's form.

import { sha256 } from "./component.js";

/** @import { Wit } from "./component.js" */
/** @import { Assessment, Decision, Question, Request } from "./types.js" */

const ACCESSES = ["read", "list", "search", "write", "delete"];
const OPERATIONS = ["command", ...ACCESSES, "fetch", "tool"];
/** The fields that hold an enum with a hyphen in some case. jco gives enums as plain strings. */
const ENUMS = new Set(["category", "tripped", "stage"]);

/**
 * The contract's `call` for a request, with `cwd` as the folder that it starts from.
 * @param {Request} request
 * @param {string} cwd
 * @param {(fields: object) => Wit} record
 * @returns {Wit}
 */
export function callOf(request, cwd, record) {
  /** @type {Record<string, any>} */
  const fields = request;
  const [key, ...others] = OPERATIONS.filter((key) => fields[key] != null);
  if (key === undefined || others.length > 0) {
    throw new TypeError(`a request has exactly one of ${OPERATIONS.join(", ")}`);
  }
  const mistyped = [key, "content", "cwd", "intent", "id", "session"].find((key) => typeof (fields[key] ?? "") !== "string");
  if (mistyped) throw new TypeError(`a request's ${mistyped} is a string`);
  const messages = fields.messages ?? [];
  if (!Array.isArray(messages) || messages.some((message) => typeof message !== "string")) {
    throw new TypeError("a request's messages is a list of strings");
  }

  const text = fields[key];
  if (fields.cwd != null) cwd = fields.cwd.startsWith("/") ? fields.cwd : `${cwd.replace(/\/$/, "")}/${fields.cwd}`;
  /** @type {(tool: string, tag: string, val: unknown) => Wit} */
  const call = (tool, tag, val) => record({ tool, cwd, operation: { tag, val } });
  if (key === "command") return call("shell", "shell", text);
  if (key === "fetch") return call(key, key, text);
  if (key === "tool") return call(text, text.startsWith("mcp__") ? "mcp" : "other", JSON.stringify(fields.arguments ?? {}));
  const content =
    fields.content == null
      ? undefined
      : { sha256: sha256(fields.content), bytes: BigInt(Buffer.byteLength(fields.content)) };
  return call(key, "files", [record({ access: key, path: text, content })]);
}

/**
 * How many bytes of text a call holds.
 * @param {Wit} call
 */
export function sizeOf({ tool, cwd, operation }) {
  const text = operation.tag === "files" ? operation.val[0].path : operation.val;
  return Buffer.byteLength(tool) + Buffer.byteLength(cwd) + Buffer.byteLength(text);
}

/**
 * A value of the contract as Sayso's log writes it.
 * @param {Wit} value
 * @param {string} [field] The name of the field that holds it.
 * @returns {any}
 */
export function plain(value, field = "") {
  if (value === undefined) return null;
  if (typeof value === "bigint") return Number(value);
  if (typeof value === "string" && ENUMS.has(field)) return value.replaceAll("-", "_");
  if (typeof value !== "object") return value;
  if (field === "facts") return Object.fromEntries(value.map((/** @type {Wit} */ fact) => [fact.key, fact.value]));
  if (Array.isArray(value)) return value.map((item) => plain(item, field));
  if ("tag" in value) return value.val === undefined ? value.tag : { [value.tag]: plain(value.val) };
  /** @type {Record<string, unknown>} */
  const record = {};
  for (const name of Object.keys(value)) record[name.replace(/[A-Z]/g, (upper) => `_${upper.toLowerCase()}`)] = plain(value[name], name);
  return record;
}

/**
 * A question to the model and its answer, as Sayso's log writes them.
 * @param {Question} question
 * @param {Wit} answer
 * @param {number} millis
 */
export function asked({ system, user, schema }, { tag, val }, millis) {
  const answer = tag === "ok" ? { Ok: plain(val) } : { Err: { ...val, code: val.code.replaceAll("-", "_") } };
  return { question: sha256([system, user, schema].map(sha256).join("")), answer, millis: Math.round(millis) };
}

/**
 * The contract's `decision`, made plain, as `sayso check --json` prints it.
 * @param {Omit<Decision, "needs" | "risk" | "cause" | "effects"> & {assessment: Assessment}} decision
 * @returns {Decision}
 */
export function flatten({ assessment: { needs, risk, cause, effects }, verdict, code, ...rest }) {
  return { verdict, code, needs, risk, ...rest, cause, effects };
}
