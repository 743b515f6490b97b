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
});
