// What proofwalk has built in: pictures of the steps, a fresh mailbox and {unique}.

import { randomUUID } from "node:crypto";
import { test as base } from "@playwright/test";
import { Mailbox } from "./mailbox";
import { Steps } from "./steps";

export const test = base.extend<{ steps: Steps; mailbox: Mailbox }>({
  steps: async ({ page }, use) => {
    const steps = new Steps(page);
    await use(steps);
    await steps.finish();
  },
  mailbox: ({ page, steps }, use) => use(new Mailbox(page, steps)),
});

export function unique(): string {
  return randomUUID().replaceAll("-", "").slice(0, 10);
}
