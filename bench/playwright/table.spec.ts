// The steps of bench/harness/table.py, in its order. Change the two together.

import { expect } from "@playwright/test";
import { test } from "./fixtures";
import { setting } from "./settings";

test("table", async ({ page, steps }) => {
  const size = Number(setting("ROWS"));
  const order = (share: number) => `Order ${Math.floor(size * share)}`;
  // By text, which is much faster here than by the row's accessible name.
  const rowWith = (text: string) => page.getByRole("row").filter({ hasText: text });
  const [middle, last] = [rowWith(order(1 / 2)), rowWith(order(1))];
  const accept = page.getByRole("button", { name: "Accept" });

  // The JSON report gives the time of each test.step.
  const timed = (title: string, work: () => Promise<unknown>) => test.step(title, work);
  const act = (title: string, action: () => Promise<unknown>) => timed(title, () => steps.do(title, action));
  const field = (title: string, action: () => Promise<unknown>) => timed(title, () => steps.field(title, action));

  await steps.do("start", () => page.goto("/"));
  await act("open", () => page.goto("/orders"));
  await field("type", () => page.getByLabel("Note").fill("Urgent"));
  await field("tick in a row", () => middle.getByRole("checkbox", { name: "Pick" }).check());
  await act("cancel the last", () => last.getByRole("button", { name: "Cancel" }).click());
  await timed("cancelled", () => expect(last).toContainText("Cancelled"));
  await act("cancel the middle", () => middle.getByRole("button", { name: "Cancel" }).click());
  await act("link", () => page.getByRole("link", { name: "Order 1", exact: true }).click());
  await timed("count", () => expect(page.locator("tbody tr")).toHaveCount(size));
  await timed("shown", () => expect(page.getByText("Open").first()).toBeVisible());
  await timed("not shown", () => expect(page.getByText("Overdue")).toBeHidden());
  await timed("gone", () => expect(accept).toBeHidden());
  await field("tick the last", () => page.getByRole("checkbox", { name: "Pick" }).last().check());
  await act("hover", () => page.getByRole("button", { name: "Cancel" }).nth(1).hover());
  await act("scroll", () => page.getByText(order(3 / 4), { exact: true }).scrollIntoViewIfNeeded());
  await act("click text", () => page.getByText(order(1 / 4), { exact: true }).click());
  await timed("remember", () => rowWith(order(3 / 8)).getByRole("cell").nth(2).textContent());
  await act("if", async () => {
    if (await accept.isVisible()) await accept.click();
  });
  await steps.verify(() => expect(middle.getByRole("checkbox", { name: "Pick" })).toBeChecked());
});
