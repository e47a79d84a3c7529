// Converts between the JSON that Sayso's users and logs see and the contract's values in jco's form.

import { sha256 } from "./component.js";

/** @import { Wit } from "./component.js" */
/** @import { Assessment, Decision, Request } from "./types.js" */

const ACCESSES = ["read", "list", "search", "write", "delete"];
const OPERATIONS = ["command", ...ACCESSES, "fetch", "tool"];
/** The fields that hold an enum with a hyphen in some case. jco gives enums as plain strings. */
const ENUMS = new Set(["category", "tripped", "stage", "code"]);

/**
 * The contract's `call` for a request, with `cwd` as the folder that it starts from.
 * @param {Request} request
 * @param {string} cwd
 * @returns {Wit}
 */
export function callOf(request, cwd) {
  /** @type {Record<string, any>} */
  const fields = request;
  const [key, ...others] = OPERATIONS.filter((key) => fields[key] != null);
  if (key === undefined || others.length > 0) {
    throw new TypeError(`a request has exactly one of ${OPERATIONS.join(", ")}`);
  }
  const mistyped = [key, "content", "cwd", "intent"].find((key) => typeof (fields[key] ?? "") !== "string");
  if (mistyped) throw new TypeError(`a request's ${mistyped} is a string`);

  const text = fields[key];
  if (fields.cwd != null) cwd = fields.cwd.startsWith("/") ? fields.cwd : `${cwd.replace(/\/$/, "")}/${fields.cwd}`;
  if (key === "command") return { tool: "shell", cwd, operation: { tag: "shell", val: text } };
  if (key === "fetch") return { tool: key, cwd, operation: { tag: "fetch", val: text } };
  if (key === "tool") {
    const tag = text.startsWith("mcp__") ? "mcp" : "other";
    return { tool: text, cwd, operation: { tag, val: JSON.stringify(fields.arguments ?? {}) } };
  }
  const content =
    fields.content == null
      ? undefined
      : { sha256: sha256(fields.content), bytes: BigInt(Buffer.byteLength(fields.content)) };
  return { tool: key, cwd, operation: { tag: "files", val: [{ access: key, path: text, content }] } };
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
  for (const name in value) record[name.replace(/[A-Z]/g, (upper) => `_${upper.toLowerCase()}`)] = plain(value[name], name);
  return record;
}

/**
 * The contract's `decision`, made plain, as `sayso check --json` prints it.
 * @param {Omit<Decision, "needs" | "risk" | "cause" | "effects"> & {assessment: Assessment}} decision
 * @returns {Decision}
 */
export function flatten({ assessment: { needs, risk, cause, effects }, verdict, code, ...rest }) {
  return { verdict, code, needs, risk, ...rest, cause, effects };
}
