// Answers the component's questions about the file system, as the Rust host's `probe` does.
//
// A question that cannot be answered in full gets no answer, which the component treats as doubt.

import { lstatSync, opendirSync, readFileSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";

/** @import { Wit } from "./component.js" */
/** @typedef {{real: string, kind: "file" | "folder" | "special" | "missing" | "dangling"}} Target */

const MAX_LINKS = 40;
/** The most entries that all the questions of one call look at together, and that one walk reports. */
const MAX_LISTED = 20_000;
const MAX_REPORTED = 200;
const MAX_GIT_LINE = 4096;

/**
 * What `look` finds, or nothing if it throws.
 * @template T
 * @param {() => T} look
 */
export function attempt(look) {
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
export function target(path) {
  return path.startsWith("/") ? attempt(() => follow(path, "/", { links: 0, seen: new Map() })) : undefined;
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
 * The real path that one of git's one-line files names, after `prefix`.
 * @param {string} file
 * @param {string} prefix
 */
function namedIn(file, prefix) {
  const path = line(file, prefix)?.trim();
  // `resolve` would apply `..` before links.
  return path && attempt(() => realpathSync.native(path.startsWith("/") ? path : `${dirname(file)}/${path}`));
}

/**
 * The folders of the work tree whose top is `root`: its own, and the one that all work trees share.
 * @param {string} root
 */
function repository(root) {
  const marker = join(root, ".git");
  const git = attempt(() => statSync(marker))?.isDirectory() ? marker : namedIn(marker, "gitdir:");
  return git ? { git, common: (git !== marker && namedIn(`${git}/commondir`, "")) || git } : undefined;
}

/**
 * The main work tree, if `root` is a linked one that its repository lists, and otherwise `root`.
 * @param {string} root
 */
function project(root) {
  const { git, common } = repository(root) ?? { git: root, common: root };
  const isListed = dirname(git) === `${common}/worktrees` && namedIn(`${git}/gitdir`, "") === join(root, ".git");
  return isListed ? common.replace(/\/\.git$/, "") : root;
}

/**
 * `path` and each folder above it, as they are spelled.
 * @param {string} path
 * @returns {string[]}
 */
function ancestors(path) {
  return path === "/" ? [path] : [path, ...ancestors(dirname(path))];
}

/** @param {string} folder */
function branches(folder) {
  const found = ancestors(folder).map(repository).find(Boolean);
  const head = found && line(`${found.git}/HEAD`, "");
  // With the reftable format, HEAD is a stub and the branches are in binary files.
  if (!found || head === undefined || head === "ref: refs/heads/.invalid") return undefined;
  const remotes = `${found.common}/refs/remotes`;
  const defaults = (attempt(() => [...entries(remotes)]) ?? [])
    .slice(0, MAX_REPORTED)
    .flatMap(({ name }) => line(`${remotes}/${name}/HEAD`, `ref: refs/remotes/${name}/`) ?? []);
  const current = line(`${found.git}/HEAD`, "ref: refs/heads/") ?? null;
  return { current, defaults: [...new Set(defaults)].sort(byBytes) };
}

/**
 * What answers one call's questions about the file system, by their kind. One that cannot be answered in full
 * gives nothing, or throws.
 * @returns {Record<string, (body: Wit) => unknown>}
 */
export function probes() {
  const [seen, spent] = [new Map(), { listed: 0 }];
  const locate = (/** @type {string} */ path) => {
    if (!path.startsWith("/")) throw new Error("the path is relative");
    return follow(path, "/", { links: 0, seen });
  };
  return {
    resolve: ({ path }) => locate(path),
    walk({ path, ...walk }) {
      const { real, kind } = locate(path);
      return kind === "folder" ? list(real, walk, spent) : [];
    },
    symlinks(/** @type {{path: string, names: string[]}} */ { path, names }) {
      if ((spent.listed += names.length) > MAX_LISTED) throw new Error("too many entries");
      const ends = names.map((name) => ({ name, real: locate(`${path}/${name}`).real }));
      return ends.filter(({ name, real }) => real !== resolve(`${path}/${name}`));
    },
    branches: ({ path }) => branches(locate(path).real),
    repositories: ({ path }) =>
      ancestors(path).flatMap((root) => {
        const { real, kind } = locate(root);
        const holdsGit = kind === "folder" && lstatSync(join(real, ".git"), { throwIfNoEntry: false });
        return holdsGit ? [{ root, project: project(real) }] : [];
      }),
  };
}
