// Loads a policy component through jco, and makes instances of it that can reach the two imports alone.

import { createHash } from "node:crypto";
import { readdir, readFile } from "node:fs/promises";

/** Where the build leaves the standard component and its bindings. */
export const GENERATED = new URL("../generated/", import.meta.url);
export const CONTRACT = "2.0.0";
const BINDINGS = "sayso.js";
const DECLARATIONS = "interfaces/exports/sayso-gate-gate.d.ts";
const LOG = "sayso:gate/audit-log";
const MODEL = "sayso:gate/model-resolution";

/**
 * The contract's values in jco's form. Only `wire.js` and `probe.js` look inside them.
 * @typedef {any} Wit
 */
/** @typedef {Record<"compile" | "load" | "redact" | "prepare" | "explain" | "decide" | "opine", (...args: Wit[]) => Wit>} Exports */
/** @typedef {(name: "status" | "append" | "ask", argument?: Wit) => Wit} Imports */
/**
 * @typedef {object} Component
 * @property {Uint8Array} bytes
 * @property {string} digest
 * @property {(fields: object) => Wit} record A record of the contract, in which any list that is left out is empty.
 * @property {(imports: Imports) => Exports} instantiate
 */

/** Why the component did not answer. Each ends in a `defer` with this code. */
export class Fault extends Error {
  /**
   * @param {string} code
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** @param {string | Uint8Array} bytes */
export function sha256(bytes) {
  return createHash("sha256").update(bytes).digest("hex");
}

/**
 * jco's bindings for a component, and its core modules, by file name.
 * @param {Uint8Array} component
 */
export async function transpile(component) {
  const jco = await import("@bytecodealliance/jco-transpile").catch((cause) => {
    throw new Error("another policy module needs the package @bytecodealliance/jco-transpile", { cause });
  });
  const { files, imports, exports } = await jco.transpileBytes(component, {
    name: "sayso",
    instantiation: "sync",
    wasiShim: false,
  });
  const foreign = imports.find((name) => name !== LOG && name !== MODEL && !name.startsWith("wasi:"));
  if (foreign) {
    throw new Error(`the policy module imports \`${foreign}\`, and may import only audit-log, model-resolution and WASI`);
  }
  if (!exports.some(([name]) => name === `sayso:gate/gate@${CONTRACT}`)) {
    throw new Error(`the policy module does not export sayso:gate/gate@${CONTRACT}`);
  }
  return files;
}

/**
 * A constant seed and an empty environment. Any other WASI function ends the call.
 * @param {string} name
 */
function wasi(name) {
  /** @type {Record<string, Record<string, unknown>>} */
  const granted = {
    "wasi:random/insecure-seed": { insecureSeed: () => [0n, 0n] },
    "wasi:cli/environment": { getEnvironment: () => [] },
  };
  // jco also takes resource classes from here, so this cannot be an arrow function.
  const denied = (/** @type {string} */ item) =>
    function () {
      throw new Fault("wasi_denied", `the policy module called \`${item}\` of ${name}, which it may not`);
    };
  return new Proxy({}, { get: (_, item) => granted[name]?.[String(item)] ?? denied(String(item)) });
}

/** @returns {Promise<{bytes: Uint8Array, files: Record<string, Uint8Array>, bindings: string}>} */
async function standard() {
  const read = (/** @type {string} */ name) => readFile(new URL(name, GENERATED));
  const names = [DECLARATIONS, ...(await readdir(GENERATED)).filter((name) => name.includes(".core"))];
  const files = Object.fromEntries(await Promise.all(names.map(async (name) => [name, await read(name)])));
  return { bytes: await read("sayso.wasm"), files, bindings: new URL(BINDINGS, GENERATED).href };
}

/** @param {string} path */
async function swapped(path) {
  const bytes = await readFile(path);
  const files = await transpile(bytes);
  return { bytes, files, bindings: `data:text/javascript;base64,${Buffer.from(files[BINDINGS]).toString("base64")}` };
}

/**
 * The component in the file at `path`, or the standard one.
 * @param {string | undefined} path
 * @returns {Promise<Component>}
 */
export async function loadComponent(path) {
  const { bytes, files, bindings } = await (path === undefined ? standard() : swapped(path));
  const { instantiate } = await import(bindings);
  const cores = new Map();
  for (const [name, core] of Object.entries(files).filter(([name]) => name.endsWith(".wasm"))) {
    cores.set(name, await /** @type {any} */ (globalThis).WebAssembly.compile(core));
  }
  // jco takes a missing option for none and a missing flag for false, but needs every list.
  const declarations = Object.entries(files).flatMap(([name, text]) => (name.endsWith(".d.ts") ? [text] : []));
  const lists = Buffer.concat(declarations).toString().matchAll(/^ +(\w+): Array</gm);
  const blanks = Object.fromEntries([...lists].map(([, name]) => [name, []]));
  return {
    bytes,
    digest: sha256(bytes),
    record: (fields) => Object.assign(Object.create(blanks), fields),
    instantiate(use) {
      /** @type {Record<string, unknown>} */
      const ours = {
        [LOG]: { status: () => use("status"), append: (/** @type {Wit} */ decision) => use("append", decision) },
        [MODEL]: { ask: (/** @type {Wit} */ question) => use("ask", question) },
      };
      const imports = new Proxy({}, { get: (_, name) => ours[String(name)] ?? wasi(String(name)) });
      return instantiate((/** @type {string} */ name) => cores.get(name), imports).gate;
    },
  };
}
