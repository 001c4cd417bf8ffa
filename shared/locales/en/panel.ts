import activity from './activity.json';
import addServer from './addServer.json';
import agents from './agents.json';
import approvals from './approvals.json';
import ask from './ask.json';
import common from './common.json';
import configPage from './configPage.json';
import discover from './discover.json';
import elicitation from './elicitation.json';
import firstRun from './firstRun.json';
import fixes from './fixes.json';
import installServer from './installServer.json';
import keys from './keys.json';
import meters from './meters.json';
import model from './model.json';
import projectsPage from './projectsPage.json';
import refresh from './refresh.json';
import sandboxCard from './sandboxCard.json';
import server from './server.json';
import serverSettings from './serverSettings.json';
import servers from './servers.json';
import settings from './settings.json';
import shell from './shell.json';
import signIn from './signIn.json';
import switches from './switches.json';
import tools from './tools.json';
import traffic from './traffic.json';
import updates from './updates.json';

export const panel = {
  activity,
  addServer,
  agents,
  approvals,
  ask,
  common,
  configPage,
  discover,
  elicitation,
  firstRun,
  fixes,
  installServer,
  keys,
  meters,
  model,
  projectsPage,
  refresh,
  sandboxCard,
  server,
  serverSettings,
  servers,
  settings,
  shell,
  signIn,
  switches,
  tools,
  traffic,
  updates,
};
