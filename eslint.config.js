import js from '@eslint/js';
import reactHooks from 'eslint-plugin-react-hooks';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

const passedIn = (name) => ({ name, message: 'The host is given its clock, network and environment.' });
const LEAKING_SIGNAL = { object: 'AbortSignal', property: 'any', message: 'It leaks. Use `abortsWith`.' };

export default defineConfig(
  globalIgnores(['out', 'dist', 'test-results']),
  js.configs.recommended,
  typescript.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['{electron,renderer,shared}/**/*.{ts,tsx}'],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      'max-lines': ['error', 300],
      '@typescript-eslint/consistent-type-assertions': ['error', { assertionStyle: 'never' }],
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  { files: ['electron/**'], rules: { 'no-restricted-properties': ['error', LEAKING_SIGNAL] } },
  {
    files: ['electron/core/**'],
    rules: {
      'no-restricted-globals': [
        'error',
        ...['process', 'fetch', 'setTimeout', 'setInterval', 'performance', 'console'].map(passedIn),
      ],
      'no-restricted-properties': [
        'error',
        LEAKING_SIGNAL,
        { object: 'Date', property: 'now', message: 'Use the clock.' },
      ],
    },
  },
  {
    files: ['renderer/**'],
    extends: [reactHooks.configs.flat.recommended],
    // It only concerns the React Compiler, which the build does not use.
    rules: { 'react-hooks/incompatible-library': 'off' },
  },
  { files: ['test/e2e/**'], languageOptions: { globals: globals.browser } },
);
