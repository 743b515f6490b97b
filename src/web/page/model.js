// Connects a model, and shows what its check found.

/** @import { LocalServer, ModelState } from "./types.js" */
import { el, icon } from "../../report/page/dom.js";
import { call } from "./api.js";
import { action, field, form, messageOf, notice, redraw, spinner, toast } from "./parts.js";

/** @type {Record<string, string>} */
const PROVIDER_NAMES = {
  openai: "OpenAI",
  anthropic: "Anthropic",
  gemini: "Google Gemini",
  openrouter: "OpenRouter",
  groq: "Groq",
  mistral: "Mistral",
  deepseek: "DeepSeek",
  ollama: "Ollama",
  llamacpp: "llama.cpp",
  vllm: "vLLM",
  lmstudio: "LM Studio",
};

export const WHY_A_MODEL =
  "An AI model follows such a test once, and proofwalk records the steps. Later runs replay them with no model. " +
  "Tests in exact steps never need one.";

/**
 * Green is only for a model that has passed its check.
 * @param {ModelState} state
 */
function badgeOf({ in_use, findings }) {
  if (!in_use) return el("span", "badge never_ran", "No model set");
  if (!findings.length) return el("span", "badge never_ran", "Not checked yet");
  const isGood = findings.every(({ is_good }) => is_good);
  return el("span", `badge ${isGood ? "passed" : "failed"}`, isGood ? "Works" : "Has a problem");
}

/**
 * @param {boolean} isGood
 * @param {string} text
 */
function finding(isGood, text) {
  const tone = isGood ? "passed" : "failed";
  return notice(tone, icon(tone), el("p", "", text));
}

export async function modelSection() {
  /** @type {ModelState} */
  let state = await call("GET", "model");
  const choices = state.providers.map(({ name, needs_key }) =>
    el("option", { value: name }, `${PROVIDER_NAMES[name] ?? name}${needs_key ? "" : ", on this computer"}`),
  );
  const provider = el("select", "", choices, el("option", { value: "other" }, "Another address"));
  const address = el("input", { inputmode: "url", placeholder: "https://models.example.com/v1" });
  const key = el("input", { type: "password", autocomplete: "off" });
  const model = el("input", { list: "models", autocomplete: "off" });
  const keyHelp = `Kept outside the project, in ${state.file ?? "your own folder"}, and never shown again.`;
  const [addressRow, keyRow] = [field("Model’s address", address, "Any server that speaks OpenAI’s API, Azure included."), field("Key", key, keyHelp)];
  const [badge, status, local, tools] = [el("span", ""), el("div", { class: "stack tight", role: "status" }), el("div", "stack tight"), el("div", "tools")];
  const names = el("datalist", { id: "models" });

  const fitFields = () => {
    const offer = state.providers.find(({ name }) => name === provider.value);
    [addressRow.hidden, address.required, keyRow.hidden] = [Boolean(offer), !offer, offer?.needs_key === false];
    model.placeholder = offer?.default_model ?? "";
    const isSaved = state.saved?.has_key && (state.saved.provider ?? "other") === provider.value;
    key.placeholder = isSaved ? "Saved. Leave this empty to keep it." : "";
  };
  /** @param {string} [refusal] */
  const show = (refusal) => {
    const overruled = "This project’s settings, or the way the dashboard was started, decide the model. One that you connect here is not used.";
    redraw(badge, badgeOf(state));
    redraw(
      status,
      state.in_use && el("p", "", "Tests use ", el("b", "", state.in_use), "."),
      state.is_overruled && notice("unresolved", el("p", "", overruled)),
      state.problem && finding(false, state.problem),
      refusal ? finding(false, refusal) : state.findings.map(({ is_good, text }) => finding(is_good, text)),
    );
    redraw(
      tools,
      el("button", "tool primary", "Connect and check"),
      state.in_use && action("tool", "Check", () => work(check)),
      state.saved && action("tool", "Forget it", () => work(forget)),
    );
    fitFields();
  };
  /** @param {() => Promise<unknown>} job */
  const work = async (job) => {
    redraw(status, el("p", "inline", spinner("Working"), "Asking the model. Its exam can take a minute."));
    await job().then(
      () => show(),
      (error) => show(messageOf(error)),
    );
  };
  const check = async () => (state = await call("POST", "model/check"));
  const forget = async () => {
    state = await call("DELETE", "model");
    toast("The model and its key are forgotten.");
  };
  const connect = async () => {
    const typed = { provider: provider.value, address: address.value, model: model.value, key: keyRow.hidden ? "" : key.value };
    state = await call("PUT", "model", typed).catch((error) => {
      throw new Error(`Not saved. ${messageOf(error)}`);
    });
    key.value = "";
    if (!state.is_overruled) await check();
  };
  /** @param {LocalServer} server */
  const offer = (server) => {
    const name = PROVIDER_NAMES[server.provider ?? ""] ?? `The server at ${server.address}`;
    const use = action("tool", "Use it", async () => {
      [provider.value, address.value, model.value, key.value] = [server.provider ?? "other", server.address, server.models[0] ?? "", ""];
      redraw(names, server.models.map((value) => el("option", { value })));
      fitFields();
      model.focus();
    });
    return notice("healed level", el("p", "grow", `${name} is running on this computer, and needs no key.`), use);
  };

  if (state.saved) {
    [provider.value, address.value, model.value] = [state.saved.provider ?? "other", state.saved.address ?? "", state.saved.model ?? ""];
  }
  provider.addEventListener("change", () => {
    [model.value, key.value] = ["", ""];
    fitFields();
  });
  show();
  /** @type {Promise<LocalServer[]>} */ (call("GET", "model/local")).then(
    (servers) => redraw(local, servers.map(offer)),
    () => {},
  );
  return form(
    "card padded stack",
    () => work(connect),
    el("div", "stack tight", el("div", "name", el("h2", "", "Tests in your own words"), badge), el("p", "soft", WHY_A_MODEL)),
    local,
    field("Provider", provider),
    addressRow,
    keyRow,
    field("Model’s name", model, "Leave it empty for the usual one."),
    names,
    status,
    tools,
  );
}
