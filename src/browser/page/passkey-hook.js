// Runs in the page's own world. Holds a request for a passkey back until a step answers it, as the browser's prompt would.

/** @type {((answer: string) => void) | null} */
let answerPasskeyPrompt = null;

/** @param {AbortSignal | undefined} signal @returns {Promise<void>} */
const promptForPasskey = (signal) => new Promise((resolve, reject) => {
  if (signal?.aborted) return reject(signal.reason);
  answerPasskeyPrompt?.("dismiss");
  const answer = (/** @type {string} */ given) =>
    given === "accept" ? resolve() : reject(new DOMException("The operation either timed out or was not allowed.", "NotAllowedError"));
  answerPasskeyPrompt = answer;
  signal?.addEventListener("abort", () => {
    if (answerPasskeyPrompt === answer) answerPasskeyPrompt = null;
    reject(signal.reason);
  });
});

// Neither exists on a page that is not secure.
if (window.CredentialsContainer && window.PublicKeyCredential) {
  for (const name of /** @type {const} */ (["create", "get"])) {
    CredentialsContainer.prototype[name] = new Proxy(CredentialsContainer.prototype[name], {
      apply(ask, credentials, [options]) {
        // A conditional request opens no prompt: it waits in a field's suggestions.
        if (!options?.publicKey || options.mediation === "conditional") return Reflect.apply(ask, credentials, [options]);
        return promptForPasskey(options.signal).then(() =>
          Reflect.apply(ask, credentials, [options]).finally(() => dispatchEvent(new Event("proofwalk-passkey-ended"))));
      },
    });
  }
  PublicKeyCredential.isUserVerifyingPlatformAuthenticatorAvailable = () => Promise.resolve(true);
  addEventListener("proofwalk-passkey", (event) => {
    const [answer, given] = [answerPasskeyPrompt, /** @type {CustomEvent<string>} */ (event).detail];
    if (!answer) return;
    event.preventDefault();
    if (given === "none") return;
    answerPasskeyPrompt = null;
    answer(given);
  });
}
