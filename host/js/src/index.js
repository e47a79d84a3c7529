// Sayso in Node. Every decision is made by the WebAssembly component; this package only does its I/O.

export { FileLog } from "./log.js";
export { Gate } from "./gate.js";

/** @typedef {import("./types.js").Assessment} Assessment */
/** @typedef {import("./types.js").AuditLog} AuditLog */
/** @typedef {import("./types.js").Circumstances} Circumstances */
/** @typedef {import("./types.js").Decision} Decision */
/** @typedef {import("./types.js").Entry} Entry */
/** @typedef {import("./types.js").Model} Model */
/** @typedef {import("./types.js").Options} Options */
/** @typedef {import("./types.js").Question} Question */
/** @typedef {import("./types.js").Request} Request */
