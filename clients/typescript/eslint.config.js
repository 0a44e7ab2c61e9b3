import js from "@eslint/js";
import typescript from "typescript-eslint";

const node = ["console", "fetch", "process", "setTimeout", "URL"];

export default [
  { ignores: ["dist"] },
  js.configs.recommended,
  ...typescript.configs.strict,
  { languageOptions: { globals: Object.fromEntries(node.map((name) => [name, "readonly"])) } },
];
