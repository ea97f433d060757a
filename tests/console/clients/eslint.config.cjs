const {configs} = require('@eslint/js');

const names = (list) => Object.fromEntries(list.split(' ').map((name) => [name, 'readonly']));
const parsesHtml = ['innerHTML', 'outerHTML', 'insertAdjacentHTML', 'setHTMLUnsafe', 'createContextualFragment'];

module.exports = [
  configs.recommended,
  {
    rules: {
      'eqeqeq': 'error',
      'max-len': ['error', 130],
      'max-lines-per-function': ['error', 70],
      'no-eval': 'error',
      'no-restricted-properties': ['error', ...parsesHtml.map((property) => ({property}))],
      'no-var': 'error',
      'prefer-const': 'error',
      'semi': 'error',
    },
  },
  {
    files: ['admin/**/*.js'],
    languageOptions: {
      globals: names('addEventListener atob clearTimeout document fetch localStorage location setTimeout ' +
        'TextEncoder URLSearchParams'),
    },
  },
  {files: ['tests/**/*.js'], languageOptions: {globals: names('console process')}},
];
