// Each test has the steps and checks of the recording with its name in tests-specs. Change the two together.

import { expect, type Page } from "@playwright/test";
import { test, unique } from "./fixtures";
import { linkIn } from "./mailbox";
import { setting } from "./settings";
import type { Steps } from "./steps";

async function signUp(page: Page, steps: Steps, address: string): Promise<void> {
  await steps.do("open sign-up", () => page.goto("/signup"));
  await steps.field("email", () => page.getByLabel("Email").fill(address));
  await steps.field("password", () => page.getByLabel("Password").fill("Correct-horse-1"));
  await steps.field("studio code", () => page.getByLabel("Studio code").fill(unique()));
  await steps.do("create account", () => page.getByRole("button", { name: "Create account" }).click());
}

async function signIn(page: Page, steps: Steps, address: string, password: string): Promise<void> {
  await steps.field("email", () => page.getByLabel("Email").fill(address));
  await steps.field("password", () => page.getByLabel("Password").fill(password));
  await steps.do("sign in", () => page.getByRole("button", { name: "Sign in" }).click());
}

async function expectError(page: Page, steps: Steps, text: string): Promise<void> {
  const message = page.getByRole("alert");
  await steps.verify(async () => {
    await expect(message).toContainText(text);
    await expect(message).toHaveCSS("color", "rgb(163, 35, 27)");
  });
}

// A loop, because --repeat-each would start a new worker and browser for each copy.
for (let copy = 1; copy <= Number(setting("COPIES")); copy++) {
  test(`sign-up ${copy}`, async ({ page, steps, mailbox }) => {
    await signUp(page, steps, mailbox.address);
    const mail = await mailbox.open("Confirm your account");
    const counted = mailbox.expectExactlyOne("Confirm your account");

    await steps.do("confirm", () => page.goto(linkIn(mail, "/confirm")));
    await steps.verify(async () => {
      await expect(page.getByRole("status")).toContainText("confirmed");
      await expect(page.getByRole("heading", { name: "My bookings" })).toBeVisible();
      await expect(page.getByRole("navigation", { name: "Main" })).toContainText(mailbox.address);
    });
    await counted;
  });

  test(`sign-in-errors ${copy}`, async ({ page, steps }) => {
    await steps.do("open sign-in", () => page.goto("/login"));
    await signIn(page, steps, "customer@example.test", "Correct-horse-1");
    await steps.verify(async () => {
      await expect(page.getByRole("heading", { name: "My bookings" })).toBeVisible();
      await expect(page.getByRole("navigation", { name: "Main" })).toContainText("customer@example.test");
    });
    await steps.do("sign out", () => page.getByRole("button", { name: "Sign out" }).click());
    await steps.do("back to sign-in", () => page.getByRole("link", { name: "Sign in" }).click());

    await signIn(page, steps, "customer@example.test", "Wrong-horse-2");
    await expectError(page, steps, "Email or password is incorrect");
    await signIn(page, steps, "ünï©ödé@example.test", "пароль-密码-🔑");
    await expectError(page, steps, "Email or password is incorrect");
    await signIn(page, steps, "", "");
    await expectError(page, steps, "Enter your email address and your password");
  });

  test(`booking-price ${copy}`, async ({ page, steps, mailbox }) => {
    await steps.do("entry", () => page.goto("/book"));
    await signUp(page, steps, mailbox.address);
    const welcome = await mailbox.open("Confirm your account");
    await steps.do("confirm", () => page.goto(linkIn(welcome, "/confirm")));
    await expect(page.getByRole("heading", { name: "My bookings" })).toBeVisible();

    await steps.do("open booking", () => page.goto("/book"));
    await steps.field("room", () => page.getByLabel("Room").selectOption("Live Room"));
    await steps.field("day", () => page.getByLabel("Day").selectOption("In 14 days"));
    await steps.field("start", () => page.getByLabel("Start time").selectOption("10:00"));
    await steps.field("length", () => page.getByLabel("Length").selectOption("3 hours"));
    await steps.do("book", () => page.getByRole("button", { name: "Book now" }).click());
    const mail = await mailbox.open("Booking confirmed");
    await steps.verify(() => expect(page.getByRole("row", { name: "Price" })).toContainText("€63.50"));
    await mailbox.expectExactlyOne("Booking confirmed");
    for (const fact of ["BK-1", "Live Room", "10:00 UTC", "€63.50"]) expect(mail.Text).toContain(fact);

    await steps.do("my bookings", () => page.getByRole("link", { name: "My bookings" }).click());
    await steps.verify(async () => {
      for (const fact of ["Live Room", "In 14 days", "Confirmed"]) {
        await expect(page.getByRole("row", { name: "BK-1" })).toContainText(fact);
      }
    });
  });
}
