// Sayso's hash-chained log, in the format that `docs/reference/log.md` specifies.

import * as fs from "node:fs";
import { hostname, userInfo } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { sha256 } from "./component.js";
import { attempt } from "./probe.js";

/** @import { Entry } from "./types.js" */

const SEGMENT_BYTES = 8 << 20;
const SEAL = " [unfinished]";
const FLAGS = ["log-fault", "log/fault"];
/** How long a record waits for another writer. It is less than the gate waits for the record. */
const PATIENCE_MS = 2_500;

/**
 * Writes `data` and syncs it.
 * @param {string} path
 * @param {string | Uint8Array} data
 * @param {string | number} flag
 */
function write(path, data, flag) {
  const file = fs.openSync(path, flag, 0o600);
  try {
    if (data.length > 0) fs.writeFileSync(file, data);
    fs.fsyncSync(file);
  } finally {
    fs.closeSync(file);
  }
}

/**
 * A file's lines from its last record on, one character to a byte. The last is what follows the last line break.
 * @param {string} path
 */
function lastLines(path) {
  const file = fs.openSync(path, "r");
  try {
    const { size } = fs.fstatSync(file);
    for (let most = 16 << 10; ; most *= 4) {
      const end = Buffer.alloc(Math.min(most, size));
      fs.readSync(file, end, 0, end.length, size - end.length);
      const lines = end.toString("latin1").split("\n");
      const at = lines.slice(0, -1).findLastIndex((line) => !line.endsWith(SEAL));
      if (at > 0 || most >= size) return { size, lines: lines.slice(Math.max(at, 0)) };
    }
  } finally {
    fs.closeSync(file);
  }
}

/** @param {string} text One character to a byte. */
function hashOf(text) {
  return sha256(Buffer.from(text, "latin1"));
}

/**
 * The number and hash of the record on `line`, if it is a sound one.
 * @param {string} line
 */
function headOf(line) {
  const [, hashed, seq, hash] = /^(\{"v":1,"seq":(\d+),.*),"hash":"(\w{64})"\}$/s.exec(line) ?? [];
  return hashed && hashOf(hashed) === hash ? { seq: Number(seq), hash } : undefined;
}

/** A log that `sayso log verify`, `sayso replay` and `sayso report` read. Several processes may share it. */
export class FileLog {
  #log;
  #author = { user: attempt(() => userInfo().username), machine: hostname() };
  /** @type {string | undefined} */
  #fault;

  /** @param {string} folder It is made if need be, and holds `log/` and `kept/` as Sayso's state folder does. */
  constructor(folder) {
    /** @readonly */
    this.folder = resolve(folder);
    this.#log = join(this.folder, "log");
    if (fs.existsSync(join(folder, "key"))) {
      throw new Error(`${folder} is the state folder of the sayso program, whose lock Node cannot take; name another`);
    }
    for (const name of ["log", "kept"]) fs.mkdirSync(join(folder, name), { recursive: true, mode: 0o700 });
  }

  /** Why the log cannot be trusted, if so. `sayso log resume` clears it. */
  fault() {
    const flag = FLAGS.map((name) => join(this.folder, name)).find(fs.existsSync);
    return this.#fault ?? (flag && `${flag} says that it is broken`);
  }

  /**
   * Keeps bytes that records name by digest, for replay.
   * @param {string} digest
   * @param {Uint8Array} bytes
   */
  keep(digest, bytes) {
    const path = join(this.folder, "kept", digest);
    // Processes that race write the same bytes to the same place, so none may truncate.
    if (!attempt(() => fs.readFileSync(path).equals(bytes))) write(path, bytes, fs.constants.O_WRONLY | fs.constants.O_CREAT);
  }

  /**
   * Resolves to the record's number once it is synced.
   * @param {Entry} entry
   */
  async append(entry) {
    const lock = join(this.#log, "writing");
    for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(1)) {
      try {
        fs.writeFileSync(lock, "", { flag: "wx" });
        break;
      } catch (error) {
        if (/** @type {NodeJS.ErrnoException} */ (error).code !== "EEXIST") throw this.#raise(error);
        const held = `another process holds ${lock}; if none is running, one was killed, and the file can be removed`;
        if (Date.now() > deadline) throw new Error(held, { cause: error });
      }
    }
    try {
      return this.#write(entry);
    } catch (error) {
      throw this.#raise(error);
    } finally {
      fs.rmSync(lock, { force: true });
    }
  }

  /**
   * Turns audit health off, for other processes too if a file can be written.
   * @param {unknown} error
   */
  #raise(error) {
    const why = `cannot write the log in ${this.folder}: ${/** @type {Error} */ (error).message}`;
    const isStored = FLAGS.some((name) => attempt(() => (write(join(this.folder, name), `1 ${why}`, "w"), true)));
    if (!isStored) this.#fault ??= why;
    return new Error(why, { cause: error });
  }

  /**
   * Where the next record goes on from, and what must first end the newest segment's last line.
   * @param {string[]} names The segments, oldest first.
   * @returns {{seq: number, hash: string, prev: string, mend: string, size: number}}
   */
  #tail(names) {
    if (names.length === 0) return { seq: 0, hash: "0".repeat(64), prev: "0".repeat(64), mend: "", size: SEGMENT_BYTES };
    const { size, lines } = lastLines(join(this.#log, names[names.length - 1]));
    const open = lines.pop() ?? "";
    const mend = open === "" ? "" : headOf(open) || open.endsWith(SEAL) ? "\n" : `${SEAL}\n`;
    if (open !== "") lines.push(open + mend.slice(0, -1));
    let tail = lines.length > 0 && !lines[0].endsWith(SEAL) ? this.#tail([]) : this.#tail(names.slice(0, -1));
    for (const line of lines) {
      const head = line.endsWith(SEAL) ? { prev: hashOf(tail.prev + line) } : headOf(line);
      if (!head) throw new Error("its newest record is damaged");
      tail = { ...tail, ...("hash" in head && { prev: head.hash }), ...head };
    }
    return { ...tail, mend, size };
  }

  /** @param {Entry} entry */
  #write({ kind, body }) {
    const names = fs.readdirSync(this.#log).filter((name) => /^\d{12,}\.jsonl$/.test(name)).sort();
    const { seq: last, hash: lastHash, prev, mend, size } = this.#tail(names);
    const note = join(this.#log, "head");
    const [, , noted, notedHash] = attempt(() => fs.readFileSync(note, "utf8").split(" ")) ?? [];
    if (Number(noted) > last + Number(prev !== lastHash) || (Number(noted) === last && notedHash !== lastHash)) {
      throw new Error(`record ${noted} was changed or removed`);
    }
    const seq = last + 1;
    const isNew = size >= SEGMENT_BYTES && mend === "";
    const name = isNew ? `${String(seq).padStart(12, "0")}.jsonl` : names[names.length - 1];
    const record = { v: 1, seq, time: new Date().toISOString(), prev, kind, body: { ...body, ...this.#author } };
    const hashed = JSON.stringify(record).slice(0, -1);
    const hash = sha256(hashed);
    write(join(this.#log, name), `${mend}${hashed},"hash":"${hash}"}\n`, "a");
    // Syncing a file does not make its name last.
    if (isNew) for (const folder of [this.#log, this.folder]) write(folder, "", "r");
    // The record is safe. A note that lags only makes a later truncation harder to notice.
    const fields = `1 ${parseInt(name, 10)} ${seq} ${hash}`;
    const text = `${`${fields} ${sha256(fields).slice(0, 8)}`.padEnd(127)}\n`;
    attempt(() => fs.writeFileSync(note, text, { flag: fs.existsSync(note) ? "r+" : "w", mode: 0o600 }));
    return seq;
  }
}
