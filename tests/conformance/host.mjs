// Answers requests on standard input through the installed JavaScript package.
//
//   node host.mjs explain|check MODE LOG_FILE

import { fdatasyncSync, openSync, writeSync } from "node:fs";
import { createInterface } from "node:readline";
import { Gate } from "sayso";

const [command, mode, logFile] = process.argv.slice(2);
const log = openSync(logFile, "a");
const append = (entry) => {
  writeSync(log, `${JSON.stringify(entry)}\n`);
  fdatasyncSync(log);
};
const gate = await Gate.open({ workspace: ".", mode, log: { append } });

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  console.log(JSON.stringify(command === "check" ? await gate.decide(request) : gate.explain(request)));
}
