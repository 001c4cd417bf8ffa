import type { host as english } from '../en/host';
import access from './access.json';
import apps from './apps.json';
import auth from './auth.json';
import bridge from './bridge.json';
import calls from './calls.json';
import catalog from './catalog.json';
import config from './config.json';
import connect from './connect.json';
import desktop from './desktop.json';
import editing from './editing.json';
import errors from './errors.json';
import failures from './failures.json';
import gateway from './gateway.json';
import history from './history.json';
import install from './install.json';
import keychain from './keychain.json';
import mending from './mending.json';
import projects from './projects.json';
import registry from './registry.json';
import sampling from './sampling.json';
import sandbox from './sandbox.json';
import serverJson from './serverJson.json';
import storage from './storage.json';
import updating from './updating.json';

export const host: typeof english = {
  access,
  apps,
  auth,
  bridge,
  calls,
  catalog,
  config,
  connect,
  desktop,
  editing,
  errors,
  failures,
  gateway,
  history,
  install,
  keychain,
  mending,
  projects,
  registry,
  sampling,
  sandbox,
  serverJson,
  storage,
  updating,
};
