import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

export default [
  { ignores: ["target", "results", "**/node_modules", "**/*.d.ts"] },
  js.configs.recommended,
  { files: ["src/**/*.js", "bench/**/*.js"], languageOptions: { globals: { ...globals.browser, proofwalkAppeared: "readonly", proofwalkClipboard: "readonly" } } },
  { files: ["tests/**/*.js", "packaging/*.js"], languageOptions: { globals: globals.node } },
  ...typescript.configs.recommended.map((config) => ({ ...config, files: ["bench/**/*.ts"] })),
];
