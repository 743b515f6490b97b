import { defineConfig } from "@playwright/test";
import { settings } from "./settings";

export default defineConfig({
  fullyParallel: true,
  outputDir: `${settings.out}/results`,
  // proofwalk, too, prints a line for each test and writes HTML and JSON reports.
  reporter: [
    ["list"],
    ["html", { open: "never", outputFolder: `${settings.out}/report` }],
    ["json", { outputFile: `${settings.out}/results.json` }],
  ],
  use: {
    baseURL: settings.baseURL,
    viewport: { width: 1280, height: 720 },
    screenshot: "only-on-failure",
    launchOptions: { executablePath: settings.browser },
  },
  projects: [
    { name: "demo", testMatch: "demo.spec.ts" },
    { name: "gitea-setup", testMatch: "gitea.setup.ts" },
    { name: "gitea", testMatch: "gitea.spec.ts", dependencies: ["gitea-setup"] },
    // One test holds all of the slow steps.
    { name: "table", testMatch: "table.spec.ts", timeout: 600_000, expect: { timeout: 60_000 } },
  ],
});
