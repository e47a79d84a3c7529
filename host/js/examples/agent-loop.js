// An agent loop behind the gate, with its own log and an asynchronous model. It runs no tool.
//
//   node agent-loop.js LOG_FILE

import { appendFile } from "node:fs/promises";
import { Gate } from "sayso";

const logFile = process.argv[2] ?? "decisions.jsonl";

const gate = await Gate.open({
  workspace: process.cwd(),
  mode: "enforce",
  own: [logFile],
  log: { append: (entry) => appendFile(logFile, `${JSON.stringify(entry)}\n`, { flush: true, mode: 0o600 }) },
  // A stand-in. A real one sends `question.system` and `question.user` to a model and returns its text.
  model: {
    name: "example/stand-in",
    ask: async (question) =>
      JSON.stringify(
        question.user.includes("npm test")
          ? { verdict: "allow", reason: "It runs the tests that the user asked about." }
          : { verdict: "defer", reason: "The user did not ask for this." },
      ),
  },
});

const intent = "Fix the failing test";
const plan = [{ read: "README.md" }, { command: "npm test" }, { command: "npm install left-pad" }, { command: "git reset --hard" }];
const next = { allow: "run it", abstain: "use your own rules", defer: "ask the user", deny: "refuse" };

for (const call of plan) {
  const { verdict, code } = await gate.decide({ ...call, intent });
  console.log(`${JSON.stringify(call)}: ${next[verdict]} [${code}]`);
}
