// The flows in bench/gitea/tests-specs/flows, which start at the first page that needs them.

import { password, signInOf } from "./accounts";
import { test as setup } from "./fixtures";

for (const [user, entry] of [
  ["alice", "/repo/create"],
  ["boss", "/-/admin/users/new"],
] as const) {
  setup(`sign in as ${user}`, async ({ page, steps }) => {
    await steps.do("open", () => page.goto(entry));
    await steps.field("name", () => page.getByLabel("Username or Email Address").fill(user));
    await steps.field("password", () => page.getByLabel("Password").fill(password));
    await steps.do("sign in", () => page.getByRole("button", { name: "Sign In", exact: true }).click());
    await page.waitForURL(entry);
    await page.context().storageState({ path: signInOf(user) });
  });
}
