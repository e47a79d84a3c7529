// Puts the standard component, and jco's bindings for it, into generated/.

import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { GENERATED, transpile } from "./src/component.js";

const component = await readFile(new URL("../../policy/sayso.wasm", import.meta.url));
await rm(GENERATED, { recursive: true, force: true });
for (const [name, bytes] of Object.entries({ ...(await transpile(component)), "sayso.wasm": component })) {
  const file = new URL(name, GENERATED);
  await mkdir(new URL(".", file), { recursive: true });
  await writeFile(file, bytes);
}
