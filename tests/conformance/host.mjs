// Answers requests on standard input through the installed JavaScript package.
//
//   node host.mjs explain|check MODE STATE_FOLDER [JUDGMENT]

import { createInterface } from "node:readline";
import { FileLog, Gate } from "sayso";

const [command, mode, folder, judgment] = process.argv.slice(2);
const model = judgment && { name: "stand-in", ask: () => judgment };
const gate = await Gate.open({ workspace: ".", mode, log: new FileLog(folder), model });

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  const answer = command === "check" ? await gate.decide(request) : gate.explain(request);
  if (answer.opine) await gate.opine(request);
  console.log(JSON.stringify(answer));
}
