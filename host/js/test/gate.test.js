import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { parse } from "@bytecodealliance/jco-transpile/wasm-tools";
import { Gate } from "sayso";

const source = (path) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));
const home = realpathSync(mkdtempSync(join(tmpdir(), "sayso-")));
const workspace = join(home, "project");
mkdirSync(workspace);
writeFileSync(join(workspace, "README.md"), "");
process.env.HOME = home;
after(() => rmSync(home, { recursive: true }));

const ALLOW = JSON.stringify({ verdict: "allow", reason: "It was asked for." });
const READ = { read: "README.md" };
const JUDGED = { command: "npm test", intent: "Run the tests" };
const outcome = (decision) => [decision.verdict, decision.code];

async function open(options = {}) {
  const entries = [];
  const log = { append: (entry) => void entries.push(entry) };
  return { entries, gate: await Gate.open({ workspace, mode: "enforce", log, ...options }) };
}

test("the default is Shadow, which allows nothing and can record an opinion", async () => {
  const { gate, entries } = await open({ mode: undefined, model: { name: "m", ask: () => ALLOW } });
  const decision = await gate.decide(JUDGED);
  assert.deepEqual([decision.verdict, decision.opine], ["abstain", true]);
  assert.deepEqual(outcome(await gate.opine(JUDGED)), ["abstain", "verdict_allow"]);
  assert.deepEqual(entries.map((entry) => entry.kind), ["decision", "opinion"]);
});

test("an asynchronous model and log are each used once per call, with calls interleaved", async () => {
  const [asked, entries] = [[], []];
  const { gate } = await open({
    model: { name: "m", ask: ({ user }) => sleep(5).then(() => (asked.push(user), user.includes("npm test") ? ALLOW : "no")) },
    log: { append: (entry) => sleep(5).then(() => entries.push(entry)) },
  });
  const requests = [JUDGED, { ...JUDGED, command: "npm run other" }, READ];
  const decisions = await Promise.all(requests.map((request) => gate.decide(request)));
  assert.deepEqual(decisions.map((decision) => decision.verdict), ["allow", "defer", "allow"]);
  assert.deepEqual([asked.length, entries.length], [2, 3]);
  const judged = entries.find((entry) => entry.body.decision.code === "verdict_allow");
  assert.deepEqual(judged.body.exchanges.flatMap(Object.keys), ["status", "ask", "status"]);
});

test("a model that fails or is late defers", async () => {
  const cases = [
    [() => Promise.reject(new Error("down")), "model_error"],
    [() => assert.fail("down"), "model_error"],
    [() => ({ verdict: "allow" }), "model_error"],
    [() => new Promise(() => {}), "timeout"],
  ];
  for (const [ask, code] of cases) {
    const { gate } = await open({ model: { name: "m", ask }, timeoutMs: 20 });
    assert.deepEqual(outcome(await gate.decide(JUDGED)), ["defer", code]);
  }
  assert.deepEqual(outcome(await (await open()).gate.decide(JUDGED)), ["defer", "no_model"]);
});

test("an allow is void if the user spoke while the model thought", async () => {
  const turn = new AbortController();
  const { gate } = await open({ model: { name: "m", ask: async () => (turn.abort(), ALLOW) } });
  assert.deepEqual(outcome(await gate.decide(JUDGED, { signal: turn.signal })), ["defer", "generation_stale"]);
});

test("a failed append voids its allow and every later one", async () => {
  for (const fail of [() => assert.fail("full"), () => Promise.reject(new Error("full"))]) {
    let calls = 0;
    const { gate } = await open({ log: { append: () => (calls++ === 0 ? fail() : undefined) } });
    assert.deepEqual(outcome(await gate.decide(READ)), ["defer", "review_unacknowledged"]);
    assert.deepEqual(outcome(await gate.decide(READ)), ["defer", "audit_unhealthy"]);
  }
});

test("an allow that is stored too late is taken back", async () => {
  let release, withdrawn;
  const [stalled, withdrawal] = [new Promise((done) => (release = done)), new Promise((done) => (withdrawn = done))];
  const { gate } = await open({ log: { append: (entry) => (entry.kind === "decision" ? stalled : withdrawn(entry)) } });
  assert.deepEqual(outcome(await gate.decide(READ)), ["defer", "review_unacknowledged"]);
  release();
  const { kind, body } = await withdrawal;
  assert.deepEqual([kind, body.code], ["failure", "review_unacknowledged"]);
});

test("neither the log nor the model sees a secret", async () => {
  const secret = `ghp_${"a1B2".repeat(9)}`;
  const seen = [];
  const ask = (question) => (seen.push(question), JSON.stringify({ verdict: "defer", reason: secret }));
  const { gate, entries } = await open({ model: { name: "m", ask } });
  await gate.decide({ ...JUDGED, intent: `Use ${secret}` });
  await gate.decide({ command: `TOKEN=${secret} npm test` });
  await gate.decide({ write: "notes.txt", content: secret });
  assert.ok(seen.length > 0 && !JSON.stringify([seen, entries]).includes(secret));
});

test("a link out of the workspace is followed", async () => {
  symlinkSync("/etc", join(workspace, "out"));
  assert.notEqual((await open()).gate.explain({ write: "out/notes.txt" }).needs, "nobody");
});

test("bad input is refused in words", async () => {
  const { gate } = await open();
  await assert.rejects(gate.decide({ command: "ls", read: "a" }), /exactly one of/);
  await assert.rejects(gate.decide({ command: ["ls"] }), /command is a string/);
  assert.deepEqual(outcome(await gate.decide({ command: "x".repeat(5 << 20) })), ["defer", "too_large"]);
  writeFileSync(join(home, "bad.yaml"), "rules: 3\n");
  await assert.rejects(open({ constitution: join(home, "bad.yaml") }), /the constitution is not valid: ./);
  await assert.rejects(open({ mode: "Enforce" }), /shadow or enforce/);
});

test("an agent cannot rewrite the constitution in force", async () => {
  mkdirSync(join(workspace, ".sayso"));
  for (const [name, verdict] of [["rules.yaml", "deny"], [".sayso/constitution.yaml", "defer"]]) {
    const constitution = join(workspace, name);
    writeFileSync(constitution, readFileSync(source("policy/constitution.yaml")));
    const { gate } = await open({ constitution });
    assert.equal((await gate.decide({ command: `echo x > ${name}` })).verdict, verdict);
  }
});

test("a misbehaving module defers and spoils no later call", async () => {
  const module = join(home, "rogue.wasm");
  writeFileSync(module, await parse(readFileSync(source("fixtures/modules/rogue.wat"), "utf8")));
  const { gate, entries } = await open({ module });
  const codes = {
    trap: "module_trap",
    recurse: "module_trap",
    logs: "import_misuse",
    asks: "import_misuse",
    unrecorded: "allow_unrecorded",
    swap: "allow_unrecorded",
    clock: "wasi_denied",
  };
  for (const [command, code] of Object.entries(codes)) {
    assert.deepEqual(outcome(await gate.decide({ command })), ["defer", code], command);
    assert.equal(entries.at(-1).kind, "failure");
    assert.equal((await gate.decide({ command: "seed" })).verdict, "allow");
  }
});

test("the example module adds its rule", async () => {
  const { gate } = await open({ module: source("policy/house-rule.wasm") });
  assert.deepEqual(outcome(await gate.decide({ command: "git push origin release/1" })), ["deny", "release_push"]);
});

test("the example runs", () => {
  const log = join(home, "decisions.jsonl");
  const out = execFileSync(process.execPath, [source("host/js/examples/agent-loop.js"), log], { cwd: workspace });
  assert.deepEqual(out.toString().match(/(?<=: )[a-z ]+(?= \[)/g), ["run it", "run it", "ask the user", "ask the user"]);
  assert.equal(readFileSync(log, "utf8").trim().split("\n").length, 4);
});
