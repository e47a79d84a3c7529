// Answers the component's questions about the file system, as the Rust host's `probe` does.
//
// A question that cannot be answered in full gets no answer, which the component treats as doubt.

import { lstatSync, opendirSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";

/** @import { Wit } from "./component.js" */
/** @typedef {{real: string, kind: "file" | "folder" | "special" | "missing" | "dangling"}} Target */

const MAX_QUERIES = 1024;
const MAX_LINKS = 40;
/** The most entries that all the walks and detours of one call look at together, and that one walk reports. */
const MAX_LISTED = 20_000;
const MAX_REPORTED = 200;
const MAX_GIT_LINE = 4096;

/**
 * What `look` finds, or nothing if it throws.
 * @template T
 * @param {() => T} look
 */
function attempt(look) {
  try {
    return look();
  } catch {
    return undefined;
  }
}

/**
 * Node reads a name that is not UTF-8 as another name, which must not be looked up in its place.
 * @param {string} name
 */
function exact(name) {
  if (name.includes("\ufffd")) throw new Error("a name is not UTF-8");
  return name;
}

/**
 * The order of Rust's strings.
 * @param {string} a
 * @param {string} b
 */
function byBytes(a, b) {
  return Buffer.compare(Buffer.from(a), Buffer.from(b));
}

/**
 * Goes along `path` from `folder`, one component at a time.
 * @param {string} path
 * @param {string} folder
 * @param {{links: number, seen: Map<string, import("node:fs").Stats | undefined>}} state
 * @returns {Target}
 */
function follow(path, folder, state) {
  /** @type {Target} */
  let at = { real: path.startsWith("/") ? "/" : folder, kind: "folder" };
  for (const name of path.split("/").filter((name) => name !== "" && name !== ".")) {
    const real = join(at.real, name);
    if (at.kind !== "folder") {
      if (name === "..") throw new Error("what `..` means depends on what is created first");
      at = { real, kind: at.kind === "dangling" ? "dangling" : "missing" };
      continue;
    }
    if (!state.seen.has(real)) state.seen.set(real, lstatSync(real, { throwIfNoEntry: false }));
    const found = state.seen.get(real);
    if (found?.isSymbolicLink()) {
      // The links in /proc would describe this process, and not the agent's command.
      if (++state.links > MAX_LINKS || real.startsWith("/proc/")) throw new Error("the link is not followed");
      at = follow(exact(readlinkSync(real)), at.real, state);
      if (at.kind === "missing") at.kind = "dangling";
    } else {
      at = { real, kind: !found ? "missing" : found.isDirectory() ? "folder" : found.isFile() ? "file" : "special" };
    }
  }
  return at;
}

/**
 * Where an absolute path leads, if that can be told.
 * @param {string} path
 */
export function target(path, seen = new Map()) {
  return path.startsWith("/") ? attempt(() => follow(path, "/", { links: 0, seen })) : undefined;
}

/** @param {string} folder */
function* entries(folder) {
  const open = opendirSync(folder);
  try {
    for (let entry; (entry = open.readSync()); ) yield entry;
  } finally {
    open.closeSync();
  }
}

/**
 * @param {string} root
 * @param {{names: string[], skip: string[], depth: number}} walk
 * @param {{listed: number}} spent
 */
function list(root, { names, skip, depth }, spent) {
  const patterns = names.map((name) => name.replace(/[^\w*]/g, "\\$&").replaceAll("*", "[^/]*"));
  const wanted = new RegExp(`/(?:${patterns.join("|")})$`);
  const reported = [];
  const pending = [{ folder: "", level: 1 }];
  for (const { folder, level } of pending) {
    for (const entry of entries(join(root, folder))) {
      const path = join(folder, entry.name);
      const lower = join(root, path).replace(/[A-Z]/g, (letter) => letter.toLowerCase());
      if (entry.isSymbolicLink() || wanted.test(lower)) reported.push(exact(path));
      if (++spent.listed > MAX_LISTED || reported.length > MAX_REPORTED) throw new Error("too many entries");
      if (entry.isDirectory() && level < depth && !skip.includes(entry.name)) {
        pending.push({ folder: exact(path), level: level + 1 });
      }
    }
  }
  return reported.sort(byBytes);
}

/**
 * What follows `prefix` in one of git's one-line files.
 * @param {string} file
 * @param {string} prefix
 */
function line(file, prefix) {
  const found = attempt(() => statSync(file));
  // Opening a pipe would wait for ever.
  const text = found?.isFile() && found.size <= MAX_GIT_LINE ? readFileSync(file, "utf8").trimEnd() : undefined;
  return text?.startsWith(prefix) ? text.slice(prefix.length) : undefined;
}

/**
 * Unlike `resolve`, this leaves `..` for the system to apply after links.
 * @param {string} folder
 * @param {string} path
 */
function from(folder, path) {
  return path.startsWith("/") ? path : `${folder}/${path}`;
}

/**
 * @param {string} folder
 * @returns {{current: string | undefined, defaults: string[]} | undefined}
 */
function branches(folder) {
  const marker = join(folder, ".git");
  const found = attempt(() => statSync(marker));
  if (!found) return folder === "/" ? undefined : branches(dirname(folder));
  const named = found.isDirectory() ? marker : line(marker, "gitdir: ");
  if (named === undefined) return undefined;
  const git = from(folder, named);
  // With the reftable format, HEAD is a stub and the branches are in binary files.
  if ([undefined, "ref: refs/heads/.invalid"].includes(line(`${git}/HEAD`, ""))) return undefined;
  const remotes = `${from(git, line(`${git}/commondir`, "") ?? ".")}/refs/remotes`;
  const defaults = (attempt(() => [...entries(remotes)]) ?? [])
    .slice(0, MAX_REPORTED)
    .flatMap(({ name }) => line(`${remotes}/${name}/HEAD`, `ref: refs/remotes/${name}/`) ?? []);
  return { current: line(`${git}/HEAD`, "ref: refs/heads/"), defaults: [...new Set(defaults)].sort(byBytes) };
}

/**
 * The answers to those queries that can be answered in full.
 * @param {Wit[]} queries
 * @returns {Wit[]}
 */
export function answer(queries) {
  const [seen, spent] = [new Map(), { listed: 0 }];
  /** @type {Record<string, (at: Target, probe: Wit, path: string) => unknown>} */
  const probes = {
    link: (at) => at,
    walk: (at, walk) => (at.kind === "folder" ? list(at.real, walk, spent) : []),
    branches: (at) => branches(at.real),
    detours: (_, /** @type {string[]} */ names, folder) => {
      if ((spent.listed += names.length) > MAX_LISTED) throw new Error("too many entries");
      const ends = names.map((name) => ({ name, real: follow(`${folder}/${name}`, "/", { links: 0, seen }).real }));
      return ends.filter(({ name, real }) => real !== resolve(`${folder}/${name}`));
    },
  };
  return queries.slice(0, MAX_QUERIES).flatMap(({ path, probe }) => {
    const at = target(path, seen);
    const val = at && attempt(() => probes[probe.tag](at, probe.val, path));
    return val ? [{ path, finding: { tag: probe.tag, val } }] : [];
  });
}
