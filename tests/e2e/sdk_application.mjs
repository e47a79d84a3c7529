// An Agent SDK application that denies every tool. Its argument is the folder of the installed packages.

const packages = process.argv[2];
const { query } = await import(`${packages}/@anthropic-ai/claude-agent-sdk/sdk.mjs`);

/** @param {string} tool */
async function canUseTool(tool) {
  console.log(`denied ${tool}`);
  return { behavior: "deny", message: "The application says no." };
}

const options = { canUseTool, permissionMode: "default", pathToClaudeCodeExecutable: `${packages}/.bin/claude` };
for await (const message of query({ prompt: "Please do the chores.", options })) console.log(message.type);
