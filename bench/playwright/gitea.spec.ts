// Each test has the steps and checks of the test with its name in bench/gitea. Change the two together.

import { expect } from "@playwright/test";
import { password, signInOf } from "./accounts";
import { test, unique } from "./fixtures";
import { linkIn } from "./mailbox";
import { setting } from "./settings";

// A loop, because --repeat-each would start a new worker and browser for each copy.
for (let copy = 1; copy <= Number(setting("COPIES")); copy++) {
  test(`sign-up ${copy}`, async ({ page, steps, mailbox }) => {
    const name = unique();
    await steps.do("open", () => page.goto("/user/sign_up"));
    await steps.field("name", () => page.getByLabel("Username").fill(name));
    await steps.field("email", () => page.getByLabel("Email Address").fill(mailbox.address));
    await steps.field("password", () => page.getByLabel("Password", { exact: true }).fill(password));
    await steps.field("password again", () => page.getByLabel("Confirm Password").fill(password));
    await steps.do("register", () => page.getByRole("button", { name: "Register Account" }).click());
    const mail = await mailbox.open("Please activate your account");
    const counted = mailbox.expectExactlyOne("Please activate your account");

    await steps.do("activate", () => page.goto(linkIn(mail, "/user/activate")));
    await steps.field("password", () => page.getByLabel("Password").fill(password));
    await counted;
    await steps.do("confirm", () => page.getByRole("button", { name: "Confirm Password" }).click());
    await steps.verify(async () => {
      await expect(page.getByText("Account has been activated")).toBeVisible();
      await expect(page.getByRole("menu", { name: "Profile and Settings…" }).getByRole("img", { name })).toBeVisible();
    });
  });

  test.describe("as alice", () => {
    test.use({ storageState: signInOf("alice") });

    test(`repository ${copy}`, async ({ page, steps }) => {
      const name = unique();
      await steps.do("open", () => page.goto("/repo/create"));
      await steps.field("name", () => page.getByLabel("Repository Name").fill(name));
      await steps.field("description", () => page.getByLabel("Description").fill("Spare parts"));
      await steps.field("initialize", () => page.getByLabel("Initialize Repository").check());
      await steps.do("create", () => page.getByRole("button", { name: "Create Repository" }).click());
      await steps.verify(async () => {
        await expect(page.getByRole("heading", { name })).toBeVisible();
        await expect(page.getByText("Initial commit").first()).toBeVisible();
      });

      await steps.do("settings", () => page.getByRole("link", { name: "Settings" }).click());
      await steps.field("description", () => page.getByLabel("Description").fill("Hinges and oil"));
      await steps.do("update", () => page.getByRole("button", { name: "Update Settings" }).first().click());
      await steps.verify(async () => {
        await expect(page.getByText("The repository settings have been updated")).toBeVisible();
        await expect(page.getByLabel("Description")).toHaveValue("Hinges and oil");
      });
    });

    test(`issue ${copy}`, async ({ page, steps }) => {
      const name = unique();
      const comment = page.getByRole("textbox", { name: "Leave a comment" });
      await steps.do("open", () => page.goto("/repo/create"));
      await steps.field("name", () => page.getByLabel("Repository Name").fill(name));
      await steps.do("create", () => page.getByRole("button", { name: "Create Repository" }).click());

      await steps.do("new issue", () => page.goto(`/alice/${name}/issues/new`));
      await steps.field("title", () => page.getByRole("textbox", { name: "Title" }).fill("The hinge squeaks"));
      await steps.field("text", () => comment.fill("It needs oil"));
      await steps.do("create issue", () => page.getByRole("button", { name: "Create Issue" }).click());
      await steps.verify(() => expect(page.getByRole("heading", { name: "The hinge squeaks #1" })).toBeVisible());

      await steps.field("answer", () => comment.fill("Oiled it today"));
      await steps.do("comment", () => page.getByRole("button", { name: "Comment", exact: true }).click());
      await steps.verify(() => expect(page.getByRole("paragraph").getByText("Oiled it today")).toBeVisible());

      await steps.do("close", () => page.getByRole("button", { name: "Close Issue" }).click());
      await steps.verify(async () => {
        await expect(page.getByText("closed this issue")).toBeVisible();
        await expect(page.getByRole("button", { name: "Reopen" })).toBeVisible();
      });
    });
  });

  test.describe("as boss", () => {
    test.use({ storageState: signInOf("boss") });

    test(`new-user ${copy}`, async ({ page, steps }) => {
      const name = unique();
      await steps.do("open", () => page.goto("/-/admin/users/new"));
      await steps.field("name", () => page.getByLabel("Username").fill(name));
      await steps.field("email", () => page.getByLabel("Email Address").fill(`${name}@example.test`));
      await steps.field("password", () => page.getByLabel("Password", { exact: true }).fill(password));
      await steps.field("no email", () => page.getByLabel("Send User Registration Notification").uncheck());
      await steps.do("create", () => page.getByRole("button", { name: "Create User Account" }).click());
      await steps.verify(() => expect(page.getByText("has been created")).toBeVisible());

      await steps.do("search", () => page.goto(`/-/admin/users?q=${name}`));
      await steps.verify(async () => {
        await expect(page.getByRole("table").locator("tbody tr")).toHaveCount(1);
        await expect(page.getByRole("table")).toContainText(name);
      });
    });
  });
}
