import common from './common.json';
import firstRun from './firstRun.json';
import servers from './servers.json';
import server from './server.json';
import tools from './tools.json';
import refresh from './refresh.json';

export const panel = { common, firstRun, servers, server, tools, refresh };
