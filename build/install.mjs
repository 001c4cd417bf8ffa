// Installs the packages and builds, where either is out of date, and runs nothing.
import { attempt } from './setup/commands.mjs';
import { prepareProject } from './setup/project.mjs';

if (!attempt(prepareProject)) process.exit(1);
