// Gitea's accounts, and where each one's sign-in is saved.

import { settings } from "./settings";

export const password = "Correct-horse-1";

export function signInOf(user: "alice" | "boss"): string {
  return `${settings.out}/sign-ins/${user}.json`;
}
