// A fresh address, whose mail is read from Mailpit.

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, type Page } from "@playwright/test";
import { setting, settings } from "./settings";
import { picture, type Steps } from "./steps";

type Mail = { Text: string; HTML: string };
type Listed = { ID: string; Created: string };

async function mailpit<Answer>(path: string): Promise<Answer> {
  const response = await fetch(`${setting("MAILPIT")}/api/v1/${path}`);
  if (!response.ok) throw new Error(`Mailpit answered ${response.status} to ${path}`);
  return (await response.json()) as Answer;
}

export class Mailbox {
  readonly address = `${randomUUID()}@proofwalk.test`;
  private viewer?: Page;
  private lastArrival = 0;

  constructor(
    private readonly page: Page,
    private readonly steps: Steps,
  ) {}

  async open(subject: string): Promise<Mail> {
    let found: Listed[] = [];
    await expect
      .poll(async () => (found = await this.search(subject)), { intervals: [20, 50], timeout: 10_000 })
      .not.toHaveLength(0);
    this.lastArrival = Date.parse(found[0].Created);
    const mail = await mailpit<Mail>(`message/${found[0].ID}`);
    this.viewer ??= await this.page.context().newPage();
    await this.viewer.setContent(mail.HTML);
    await picture(this.viewer, subject);
    return mail;
  }

  /**
   * Counts once the quiet time has passed since the last action or mail, to notice a late duplicate.
   * proofwalk goes on meanwhile with steps that cannot ask for the mail again, so await this as late as it does.
   */
  async expectExactlyOne(subject: string): Promise<void> {
    const quietAt = Math.max(this.steps.lastEnded, this.lastArrival) + settings.quietMs;
    await sleep(Math.max(0, quietAt - Date.now()));
    expect(await this.search(subject)).toHaveLength(1);
  }

  private async search(subject: string): Promise<Listed[]> {
    const query = new URLSearchParams({ query: `to:${this.address} subject:"${subject}"` });
    return (await mailpit<{ messages: Listed[] }>(`search?${query}`)).messages;
  }
}

/** The first address in the mail's text that has this path. */
export function linkIn(mail: Mail, path: string): string {
  const link = mail.Text.match(/https?:\/\/\S+/g)?.find((address) => address.includes(path));
  if (!link) throw new Error(`The mail has no link to ${path}`);
  return link;
}
