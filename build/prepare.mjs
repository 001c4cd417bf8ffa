// npm's `prepare` step: builds before a package is made, whether by `npm pack` or by installing from a git URL.
import { attempt } from './setup/commands.mjs';
import { prepareProject } from './setup/project.mjs';

// `npm ci` only ever runs in a checkout, where `npm start`, `npm test` or `npm run build` comes next.
if (process.env.npm_command !== 'ci' && !attempt(prepareProject)) process.exit(1);
