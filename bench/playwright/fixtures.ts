// What proofwalk has built in: a picture of each step, and a fresh mailbox.

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { test as base, expect, type Page } from "@playwright/test";
import { settings } from "./settings";

type Mail = { Text: string; HTML: string };

async function picture(page: Page, title: string): Promise<void> {
  await page.waitForLoadState();
  // Chromium refuses a screenshot of a page that has just loaded and is not yet painted.
  await expect(async () => {
    const body = await page.screenshot({ type: "jpeg", quality: 80, caret: "initial" });
    await base.info().attach(title, { body, contentType: "image/jpeg" });
  }).toPass({ intervals: [10], timeout: 10_000 });
}

async function mailpit<Answer>(path: string): Promise<Answer> {
  const response = await fetch(`${settings.mailpit}/api/v1/${path}`);
  if (!response.ok) throw new Error(`Mailpit answered ${response.status} to ${path}`);
  return (await response.json()) as Answer;
}

export class Steps {
  lastEnded = Date.now();

  constructor(private readonly page: Page) {}

  async do(title: string, action: () => Promise<unknown>): Promise<void> {
    await action();
    this.lastEnded = Date.now();
    if (settings.pictureEveryStep) await picture(this.page, title);
  }
}

export class Mailbox {
  readonly address = `${randomUUID()}@proofwalk.test`;
  private viewer?: Page;

  constructor(
    private readonly page: Page,
    private readonly steps: Steps,
  ) {}

  async open(subject: string): Promise<Mail> {
    let found: { ID: string }[] = [];
    await expect.poll(async () => (found = await this.search(subject)), { intervals: [20] }).not.toHaveLength(0);
    const mail = await mailpit<Mail>(`message/${found[0].ID}`);
    if (settings.pictureEveryStep) {
      this.viewer ??= await this.page.context().newPage();
      await this.viewer.setContent(mail.HTML);
      await picture(this.viewer, subject);
    }
    return mail;
  }

  /** Waits until the quiet time has passed since the last action, as proofwalk does, to notice a late duplicate. */
  async expectExactlyOne(subject: string): Promise<void> {
    await sleep(Math.max(0, this.steps.lastEnded + settings.quietMs - Date.now()));
    expect(await this.search(subject)).toHaveLength(1);
  }

  private async search(subject: string): Promise<{ ID: string }[]> {
    const query = new URLSearchParams({ query: `to:${this.address} subject:"${subject}"` });
    return (await mailpit<{ messages: { ID: string }[] }>(`search?${query}`)).messages;
  }
}

export function linkIn(mail: Mail, text: string): string {
  const link = new RegExp(`${text}: (\\S+)`).exec(mail.Text);
  if (!link) throw new Error(`The mail has no link "${text}"`);
  return link[1];
}

export const test = base.extend<{ steps: Steps; mailbox: Mailbox }>({
  steps: ({ page }, use) => use(new Steps(page)),
  mailbox: ({ page, steps }, use) => use(new Mailbox(page, steps)),
});
