// npm's `prepare` step: builds before a package is made, whether by `npm pack` or by installing from a git URL.
import { attempt } from './setup/commands.mjs';
import { prepareProject } from './setup/project.mjs';

const { npm_command, npm_config_global, npm_config_install_links, _PACOTE_NO_PREPARE_: gitUrl } = process.env;

// npm would report success, and leave a link to a temporary clone that it has deleted.
if (gitUrl && npm_config_global && !npm_config_install_links) {
  console.error('To install Talaria globally from a git URL, add --install-links.');
  process.exit(1);
}

// `npm ci` only ever runs in a checkout, where `npm start`, `npm test` or `npm run build` comes next.
if (npm_command !== 'ci' && !attempt(prepareProject)) process.exit(1);
