#!/usr/bin/env node
// Runs the proofwalk binary of the package that npm installed for this system.
import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { constants } from "node:os";

/** @returns {string} */
function binary() {
  const name = `proofwalk-${process.platform}-${process.arch}`;
  try {
    return createRequire(import.meta.url).resolve(`${name}/proofwalk${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    console.error(`error: the package ${name} is not installed`);
    console.error("  fix: install proofwalk again without --omit=optional; if there is no such package, use cargo install");
    process.exit(4);
  }
}

const child = spawn(binary(), process.argv.slice(2), { stdio: "inherit" });
process.on("SIGTERM", () => child.kill("SIGTERM"));
process.on("SIGHUP", () => child.kill("SIGHUP"));
// A terminal sends Ctrl-C to both, and a second one would skip the clean-up.
process.on("SIGINT", () => process.stdin.isTTY || process.stderr.isTTY || child.kill("SIGINT"));
child.on("error", (error) => {
  console.error(`error: proofwalk could not be started: ${error.message}`);
  process.exit(4);
});
child.on("exit", (status, signal) => process.exit(signal ? 128 + constants.signals[signal] : status));
