// For the report's script. Run it with .ci/lint-script, which installs these two packages.

import js from "@eslint/js";
import globals from "globals";

// Browser globals that read like local variables, so that a missing declaration would go unnoticed.
const AMBIGUOUS_GLOBALS = [
  "close",
  "event",
  "find",
  "focus",
  "length",
  "name",
  "open",
  "origin",
  "parent",
  "status",
  "top",
];
const UNSUPPORTED_MODULE_SYNTAX = [
  "ImportDefaultSpecifier",
  "ImportNamespaceSpecifier",
  "ImportExpression",
  "ImportDeclaration[specifiers.length=0]",
  "ExportDefaultDeclaration",
  "ExportAllDeclaration",
  "ExportSpecifier",
  "ExportNamedDeclaration > VariableDeclaration[kind!='const']",
];

export default [
  js.configs.recommended,
  {
    languageOptions: { ecmaVersion: 2023, sourceType: "module", globals: globals.browser },
    rules: {
      "no-control-regex": "off", // the script cleans user text of control characters
      "no-restricted-globals": ["error", ...AMBIGUOUS_GLOBALS],
      "no-restricted-syntax": [
        "error",
        {
          selector: UNSUPPORTED_MODULE_SYNTAX.join(", "),
          message: "link_modules in report/page.py does not support this.",
        },
      ],
      "prefer-const": "error",
    },
  },
];
