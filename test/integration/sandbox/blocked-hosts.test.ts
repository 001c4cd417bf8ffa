import { describe, expect, test } from 'vitest';
import { fetcher, startSite } from '../../support/fetcher';
import { runHost } from '../../support/host';
import { createProject } from '../../support/projects';

describe.runIf(process.platform === 'linux')('a blocked host', () => {
  test('is named by a call that fails, in either way, and by no other', async () => {
    const site = await startSite();
    const { machine, client, reaches, call, events, view } = await runHost({ web: fetcher() });
    const { connection } = await reaches('web', 'connected');
    const get = (onFailure = 'result', url = site.url) => call('mcp_web_get', { url, onFailure });
    const note = `blocked this server’s connection to ${site.host}`;

    const { content, isError } = await get();
    expect([isError, content.length, content[1].text]).toEqual([true, 2, expect.stringContaining(note)]);
    expect((await get('error')).text).toMatch(new RegExp(`-32603: fetch failed\n.*${note}`));
    expect((await get('ignore')).content).toHaveLength(1);
    expect((await get('result', 'no address')).content).toHaveLength(1);
    expect(site.visits).toBe(0);
    expect(await events('web', 'sandbox')).toMatchObject([{ host: '127.0.0.1', port: site.port }]);
    expect((await machine.run(['logs', '--kind', 'sandbox'])).stdout).toContain(site.host);
    expect((await machine.run(['status'])).stdout).toContain(`talaria allow web ${site.host}`);

    const { id } = await client.call('sandbox.allow', { name: 'web', hosts: [site.host] });
    expect((await get()).text).toBe('Visit 1');
    expect((await view('web')).sandbox).toMatchObject({ reached: [{ port: site.port }], refused: [] });

    // The server keeps its connection open between calls.
    await client.call('config.undo', { id });
    await get();
    expect([(await get()).isError, site.visits]).toEqual([true, 1]);
    expect((await view('web')).connection.pid).toBe(connection.pid);
  });

  test('is allowed in every instance at once', async () => {
    const site = await startSite();
    const { machine, client, view } = await runHost({ web: fetcher({ scope: 'project' }) });
    const folders = ['shop', 'blog'].map((name) => createProject(machine.folder, name).path);
    const argumentsJson = JSON.stringify({ url: site.url });
    const get = async (folder: string) =>
      (await client.call('tools.call', { name: 'mcp_web_get', argumentsJson, folder })).outcome;
    const pids = async () =>
      (await view('web')).instances.flatMap(({ project, pid }) => (project ? pid : []));

    expect(await Promise.all(folders.map(get))).toEqual(['error', 'error']);
    const before = await pids();
    await machine.json('allow', 'web', site.host);
    expect(await Promise.all(folders.map(get))).toEqual(['ok', 'ok']);
    expect([before.length, await pids()]).toEqual([2, before]);
  });

  test('is named by a start that fails, which allowing it mends', async () => {
    const site = await startSite();
    const { machine, reaches } = await runHost({ web: fetcher({ first: site.url }) });
    const tested = await machine.json('test', 'web');
    expect(tested).toMatchObject({ cause: 'sandbox-blocked', error: expect.stringContaining(site.host) });
    await machine.json('allow', 'web', site.host);
    await reaches('web', 'connected');
  });
});
