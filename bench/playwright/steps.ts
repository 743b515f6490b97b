// Takes a screenshot wherever proofwalk's --pictures takes one.

import { expect, test, type Page } from "@playwright/test";
import { settings } from "./settings";

type Work = () => Promise<unknown>;
type Step = { title: string; isField: boolean };

export async function picture(page: Page, title: string): Promise<void> {
  await page.waitForLoadState();
  // Chromium refuses a screenshot of a page that has just loaded and is not yet painted.
  await expect(async () => {
    const body = await page.screenshot({ type: "jpeg", quality: 80, caret: "initial" });
    await test.info().attach(title, { body, contentType: "image/jpeg" });
  }).toPass({ intervals: [10], timeout: 10_000 });
}

export class Steps {
  lastEnded = Date.now();
  /** A step's picture is put off until the next action, so that its checks and the fields beside it can share it. */
  private unpictured?: Step;

  constructor(private readonly page: Page) {}

  do(title: string, action: Work): Promise<void> {
    return this.perform({ title, isField: false }, action);
  }

  /** A step that types, clears, chooses or ticks. */
  field(title: string, action: Work): Promise<void> {
    return this.perform({ title, isField: true }, action);
  }

  /** The validations of one state of the page, which is pictured in every mode. */
  async verify(checks: Work): Promise<void> {
    await checks();
    await this.pictureLastStep();
  }

  async finish(): Promise<void> {
    if (settings.pictures !== "on-failure") await this.pictureLastStep();
  }

  private async perform(step: Step, action: Work): Promise<void> {
    const shares = settings.pictures === "changes" && step.isField && this.unpictured?.isField;
    if (!shares) await this.finish();
    await action();
    this.unpictured = step;
    this.lastEnded = Date.now();
  }

  private async pictureLastStep(): Promise<void> {
    if (this.unpictured) await picture(this.page, this.unpictured.title);
    this.unpictured = undefined;
  }
}
