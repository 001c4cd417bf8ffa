import type { panel as english } from '../en/panel';
import addServer from './addServer.json';
import approvals from './approvals.json';
import activity from './activity.json';
import common from './common.json';
import configPage from './configPage.json';
import firstRun from './firstRun.json';
import keys from './keys.json';
import refresh from './refresh.json';
import server from './server.json';
import serverSettings from './serverSettings.json';
import servers from './servers.json';
import settings from './settings.json';
import shell from './shell.json';
import signIn from './signIn.json';
import switches from './switches.json';
import tools from './tools.json';

export const panel: typeof english = {
  activity,
  addServer,
  approvals,
  common,
  configPage,
  firstRun,
  keys,
  refresh,
  server,
  serverSettings,
  servers,
  settings,
  shell,
  signIn,
  switches,
  tools,
};
