// Walks one test through `proofwalk mcp` with the official client, and prints each answer as a line of JSON.
// Usage: node mcp-client.js CALLS_AS_JSON PROOFWALK ARGUMENTS...
// A call is a tool's name, its arguments and, if it is to be given up, a time-out in milliseconds.

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [calls, command, ...args] = process.argv.slice(2);
const client = new Client({ name: "test-client", version: "1" });
const browser = process.env.PROOFWALK_BROWSER;
await client.connect(new StdioClientTransport({ command, args, env: browser ? { PROOFWALK_BROWSER: browser } : {} }));
console.log(JSON.stringify(await client.listTools()));
for (const [name, input, timeout] of JSON.parse(calls)) {
  let progress = 0;
  const answer = await client.callTool({ name, arguments: input }, undefined, { timeout, onprogress: () => (progress += 1) }).catch((error) => ({ error: String(error) }));
  console.log(JSON.stringify({ ...answer, progress }));
}
await client.close();
