import js from "@eslint/js";
import jsdoc from "eslint-plugin-jsdoc";
import hooks from "eslint-plugin-react-hooks";
import globals from "globals";
import ts from "typescript-eslint";

// These selectors match the SDK's exports and their public members. Constructors may rely on their class's comment.
const isPublic = ':not([accessibility="private"], [accessibility="protected"], [key.type="PrivateIdentifier"])';
const publicItems = [
  "ExportNamedDeclaration[declaration]",
  "ExportDefaultDeclaration",
  `ExportNamedDeclaration > ClassDeclaration > ClassBody > ${isPublic}:not([kind="constructor"])`,
  `ExportNamedDeclaration TSParameterProperty${isPublic}`,
  "ExportNamedDeclaration TSInterfaceBody > *",
];

export default [
  { ignores: ["**/dist", "**/gen", "**/test-results"] },
  js.configs.recommended,
  { files: ["**/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  ...ts.configs.recommendedTypeChecked.map((config) => ({ ...config, files: ["**/*.{ts,tsx}"] })),
  {
    files: ["**/*.{ts,tsx}"],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }] },
  },
  {
    files: ["sdk/typescript/src/**/*.ts"],
    plugins: { jsdoc },
    rules: {
      "jsdoc/require-jsdoc": [
        "error",
        { contexts: publicItems, require: { FunctionDeclaration: false }, enableFixer: false },
      ],
      "jsdoc/require-description": ["error", { contexts: publicItems }],
    },
  },
  { files: ["web/src/**"], ...hooks.configs.flat.recommended },
];
