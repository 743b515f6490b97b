// Each test has the steps and checks of the recording with its name in tests-specs. Change the two together.

import { randomUUID } from "node:crypto";
import { expect, type Page } from "@playwright/test";
import { linkIn, test, type Steps } from "./fixtures";
import { settings } from "./settings";

async function signUp(page: Page, steps: Steps, address: string): Promise<void> {
  await steps.do("open sign-up", () => page.goto("/signup"));
  await steps.do("email", () => page.getByLabel("Email").fill(address));
  await steps.do("password", () => page.getByLabel("Password").fill("Correct-horse-1"));
  await steps.do("studio code", () => page.getByLabel("Studio code").fill(randomUUID().slice(0, 13)));
  await steps.do("create account", () => page.getByRole("button", { name: "Create account" }).click());
}

async function signIn(page: Page, steps: Steps, address: string, password: string): Promise<void> {
  await steps.do("email", () => page.getByLabel("Email").fill(address));
  await steps.do("password", () => page.getByLabel("Password").fill(password));
  await steps.do("sign in", () => page.getByRole("button", { name: "Sign in" }).click());
}

async function expectError(page: Page, text: string): Promise<void> {
  const message = page.getByRole("alert");
  await expect(message).toContainText(text);
  await expect(message).toHaveCSS("color", "rgb(163, 35, 27)");
}

// A loop, because --repeat-each would start a new worker and browser for each copy.
for (let copy = 1; copy <= settings.copies; copy++) {
  test(`sign-up ${copy}`, async ({ page, steps, mailbox }) => {
    await signUp(page, steps, mailbox.address);
    const mail = await mailbox.open("Confirm your account");
    await mailbox.expectExactlyOne("Confirm your account");

    await steps.do("confirm", () => page.goto(linkIn(mail, "Confirm my account")));
    await expect(page.getByRole("status")).toContainText("confirmed");
    await expect(page.getByRole("heading", { name: "My bookings" })).toBeVisible();
    await expect(page.getByRole("navigation", { name: "Main" })).toContainText(mailbox.address);
  });

  test(`sign-in-errors ${copy}`, async ({ page, steps }) => {
    await steps.do("open sign-in", () => page.goto("/login"));
    await signIn(page, steps, "customer@example.test", "Correct-horse-1");
    await expect(page.getByRole("heading", { name: "My bookings" })).toBeVisible();
    await expect(page.getByRole("navigation", { name: "Main" })).toContainText("customer@example.test");
    await steps.do("sign out", () => page.getByRole("button", { name: "Sign out" }).click());
    await steps.do("back to sign-in", () => page.getByRole("link", { name: "Sign in" }).click());

    await signIn(page, steps, "customer@example.test", "Wrong-horse-2");
    await expectError(page, "Email or password is incorrect");
    await signIn(page, steps, "ünï©ödé@example.test", "пароль-密码-🔑");
    await expectError(page, "Email or password is incorrect");
    await signIn(page, steps, "", "");
    await expectError(page, "Enter your email address and your password");
  });

  test(`booking-price ${copy}`, async ({ page, steps, mailbox }) => {
    await signUp(page, steps, mailbox.address);
    const welcome = await mailbox.open("Confirm your account");
    await steps.do("confirm", () => page.goto(linkIn(welcome, "Confirm my account")));
    await expect(page.getByRole("heading", { name: "My bookings" })).toBeVisible();

    await steps.do("open booking", () => page.goto("/book"));
    await steps.do("room", () => page.getByLabel("Room").selectOption("Live Room"));
    await steps.do("day", () => page.getByLabel("Day").selectOption("In 14 days"));
    await steps.do("start", () => page.getByLabel("Start time").selectOption("10:00"));
    await steps.do("length", () => page.getByLabel("Length").selectOption("3 hours"));
    await steps.do("book", () => page.getByRole("button", { name: "Book now" }).click());
    const mail = await mailbox.open("Booking confirmed");
    await expect(page.getByRole("row", { name: "Price" })).toContainText("€63.50");
    await mailbox.expectExactlyOne("Booking confirmed");
    for (const fact of ["BK-1", "Live Room", "10:00 UTC", "€63.50"]) expect(mail.Text).toContain(fact);

    await steps.do("my bookings", () => page.getByRole("link", { name: "My bookings" }).click());
    for (const fact of ["Live Room", "In 14 days", "Confirmed"]) {
      await expect(page.getByRole("row", { name: "BK-1" })).toContainText(fact);
    }
  });
}
