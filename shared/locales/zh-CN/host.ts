import type { host as english } from '../en/host';
import catalog from './catalog.json';
import config from './config.json';
import desktop from './desktop.json';
import errors from './errors.json';
import failures from './failures.json';

export const host: typeof english = { catalog, config, desktop, errors, failures };
