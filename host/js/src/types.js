// The package's public types. Requests and answers have the shapes of `sayso check --json`.

/**
 * @typedef {{command: string} | {read: string} | {list: string} | {search: string}
 *   | {write: string, content?: string} | {delete: string} | {fetch: string}
 *   | {tool: string, arguments?: unknown}} Operation
 */

/**
 * @typedef {object} Setting
 * @property {string} [cwd] The folder that relative paths start from. The default is the workspace.
 * @property {string} [intent] What the user last asked the agent for.
 * @property {string[]} [messages] What the user wrote before that, oldest first.
 * @property {string} [id] Your name for the call, which its records carry.
 * @property {string} [session] Your name for its session.
 */

/**
 * One tool call.
 * @typedef {Operation & Setting} Request
 */

/** @typedef {"nobody" | "judge" | "human" | "forbidden"} Needs */
/** @typedef {"shadow" | "enforce"} Mode */

/**
 * @typedef {object} Risk
 * @property {"data_loss" | "publish" | "privilege" | "credential"} category
 * @property {string} code
 * @property {string} says
 */

/**
 * @typedef {object} Effect
 * @property {string} action
 * @property {string} resource
 * @property {Record<string, string>} facts
 * @property {string} text
 * @property {Risk | null} risk
 * @property {Needs} needs
 * @property {string | null} rule
 */

/**
 * @typedef {object} Assessment
 * @property {Needs} needs
 * @property {Risk | null} risk
 * @property {string} code
 * @property {string} reason
 * @property {number | null} cause The index of the effect that settled `needs`.
 * @property {Effect[]} effects
 */

/**
 * @typedef {object} Decision
 * @property {"allow" | "abstain" | "defer" | "deny"} verdict
 * @property {string} code A stable name for the rule or gate that decided.
 * @property {string} message The same as a sentence.
 * @property {Needs} needs
 * @property {Risk | null} risk
 * @property {Mode} mode
 * @property {{verdict: "allow" | "defer" | "deny", reason: string, prompt: string} | null} judgment
 * @property {string[]} tripped The health gates that did not hold.
 * @property {string[]} warnings
 * @property {number | null} cause The index of the effect that settled `needs`.
 * @property {Effect[]} effects
 * @property {boolean} opine Whether Shadow would like `Gate.opine` to be called with the same request.
 */

/**
 * What the log is given. It is plain JSON and holds no secret.
 * @typedef {{kind: "decision" | "opinion" | "failure", body: Record<string, unknown>}} Entry
 */

/**
 * @typedef {object} AuditLog
 * @property {(entry: Entry) => unknown} append Returns, or resolves, once the entry would survive a power cut.
 * @property {(digest: string, bytes: Uint8Array) => unknown} [keep] Is given the module and the constitution, which
 *   entries name by digest.
 * @property {string} [folder] Where it is stored, which an agent may then never change.
 * @property {() => string | null | undefined} [fault] Why the log cannot be trusted, if so. Without this, the
 *   first failed `append` stops all allows until a new gate is opened.
 */

/** @typedef {{system: string, user: string, schema: string}} Question */

/**
 * @typedef {object} Model
 * @property {string} name For the record.
 * @property {(question: Question, signal: AbortSignal) => string | Promise<string>} ask Gives the model's text.
 */

/**
 * @typedef {object} Options
 * @property {string} workspace The folder in which the agent is at home.
 * @property {AuditLog} log
 * @property {Model} [model] The judge. Without one, a call that needs it defers.
 * @property {Mode} [mode] `enforce` is the user's consent to allows. The default is `shadow`.
 * @property {string} [constitution] A file in place of the built-in constitution.
 * @property {string} [module] A file in place of the standard component. It runs without limits, so trust it.
 * @property {string[]} [own] Further files and folders that an agent may never change, such as the log.
 * @property {{agent: string, operator: string}} [actors] The actor classes that the constitution is asked about.
 * @property {number} [timeoutMs] How long the model may take. The default is 15 seconds.
 */

/**
 * @typedef {object} Circumstances
 * @property {AbortSignal} [signal] Abort it when the session ends or the user says something new.
 */

export {};
