import common from './common.json';
import firstRun from './firstRun.json';
import servers from './servers.json';
import server from './server.json';
import shell from './shell.json';
import signIn from './signIn.json';
import tools from './tools.json';
import refresh from './refresh.json';

export const panel = { common, shell, firstRun, servers, server, signIn, tools, refresh };
