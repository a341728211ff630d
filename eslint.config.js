import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["build*/", ".cache/"] },
  js.configs.recommended,
  {
    rules: {
      curly: "error",
      eqeqeq: "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-control-regex": "off", // HTTP and terminals are about control characters
    },
  },
  {
    ignores: ["core/worker/js/**", "plugins/browser/js/page/**"],
    languageOptions: { globals: globals.node },
  },
  { files: ["plugins/browser/js/page/**"], languageOptions: { globals: globals.browser } },
  {
    files: ["core/worker/js/**"],
    languageOptions: {
      ecmaVersion: 2022,
      globals: { ...globals["shared-node-browser"], BUILD_ARCH: "readonly" },
    },
  },
];
