// Where things are: the workspace, home, the temporary folders, and what belongs to the gate.

import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import { target } from "./probe.js";

/** @import { Options } from "./types.js" */

/**
 * The path in an environment variable. A relative one would let a project supply what is the user's.
 * @param {string} name
 */
function absoluteVariable(name) {
  const path = process.env[name];
  return path && isAbsolute(path) ? path : undefined;
}

/** @param {string} path */
function real(path) {
  return target(path)?.real ?? path;
}

/**
 * A link is listed beside its target, since removing either undoes it.
 * @param {(string | undefined)[]} paths
 */
function listed(paths) {
  const absolute = paths.flatMap((path) => (path === undefined ? [] : [resolve(path)]));
  return [...new Set(absolute.flatMap((path) => [path, real(path)]))].sort();
}

/**
 * The contract's `places`, and the folder that requests start from.
 * @param {Options} options
 */
export function placesOf({ workspace, module, constitution, own = [], log }) {
  const [cwd, home] = [realpathSync.native(workspace), real(homedir())];
  const holdsHome = (/** @type {string} */ folder) => join(home, "/").startsWith(join(folder, "/"));
  const scratch = absoluteVariable("TMPDIR");
  const config = join(absoluteVariable("XDG_CONFIG_HOME") ?? join(homedir(), ".config"), "sayso");
  const state = join(absoluteVariable("XDG_STATE_HOME") ?? join(homedir(), ".local/state"), "sayso");
  // The project's constitution is a protected surface already, which a human may let the agent change.
  const rules = listed([constitution]).filter((path) => path !== join(cwd, ".sayso/constitution.yaml"));
  const places = {
    workspace: holdsHome(cwd) ? [] : [cwd],
    home,
    temporary: listed(["/tmp", scratch && !holdsHome(scratch) ? scratch : undefined]),
    own: listed([config, state, module, log.folder, ...rules, ...own]),
    hooks: [],
  };
  return { cwd, places };
}
