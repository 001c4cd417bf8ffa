import { CallToolResultSchema } from '@modelcontextprotocol/sdk/types.js';
import { expect, test } from 'vitest';
import { utilityRequest, utilityResult } from '#core/catalog/utility';
import { Payload } from '#core/base/payload';
import { offering } from '../../support/catalog';

const offered = offering({
  resources: [{ uri: 'a://1', name: 'one' }],
  templates: [{ uriTemplate: 'a://{n}', name: 'any' }],
  prompts: [{ name: 'greet' }],
});
const text = (value) => ({ type: 'text', text: value });
const blocksOf = (utility, answer) =>
  CallToolResultSchema.parse(utilityResult(utility, Payload.of(answer)).value).content;

test('the lists are answered from what was discovered', () => {
  const listed = (utility) => JSON.parse(utilityRequest(utility, {}, offered).result.value.content[0].text);
  expect(listed('list_resources')).toEqual({
    resources: offered.resources,
    resourceTemplates: offered.templates,
  });
  expect(listed('list_prompts')).toEqual({ prompts: offered.prompts });
});

test('a resource is asked for even if it is not listed', () => {
  const { method, params } = utilityRequest('read_resource', { uri: 'a://2' }, offered);
  expect([method, params.value]).toEqual(['resources/read', { uri: 'a://2' }]);
});

test('a prompt’s arguments are sent as strings', () => {
  const args = { name: 'greet', arguments: { who: 'Ada', times: 2, tone: null } };
  const { method, params } = utilityRequest('get_prompt', args, offered);
  expect([method, params.value]).toEqual([
    'prompts/get',
    { name: 'greet', arguments: { who: 'Ada', times: '2' } },
  ]);
});

test.each([
  ['read_resource', { uri: 7 }, 'uri'],
  ['get_prompt', {}, 'name'],
  ['get_prompt', { name: 'greet', arguments: ['x'] }, 'arguments'],
])('%s with %j is a tool error that names %s', (utility, args, name) => {
  expect(utilityRequest(utility, args, offered).result.value).toEqual({
    content: [text(expect.stringContaining(`“${name}”`))],
    isError: true,
  });
});

test('one text resource is plain text', () => {
  expect(blocksOf('read_resource', { contents: [{ uri: 'a://1', text: '' }] })).toEqual([text('')]);
});

test('several contents keep their text, images, audio and blobs', () => {
  const contents = [
    { uri: 'a://1', text: 'one' },
    { uri: 'a://2', mimeType: 'image/png', blob: 'AAAA' },
    { uri: 'a://3', mimeType: 'audio/wav', blob: 'BBBB' },
    { uri: 'a://4', mimeType: 'application/pdf', blob: 'CCCC' },
  ];
  expect(blocksOf('read_resource', { contents })).toEqual([
    { type: 'resource', resource: contents[0] },
    { type: 'image', mimeType: 'image/png', data: 'AAAA' },
    { type: 'audio', mimeType: 'audio/wav', data: 'BBBB' },
    { type: 'resource', resource: contents[3] },
  ]);
});

test('a prompt keeps its description, roles and images', () => {
  const image = { type: 'image', mimeType: 'image/png', data: 'AAAA' };
  const messages = [
    { role: 'user', content: image },
    { role: 'assistant', content: text('A pixel') },
  ];
  expect(blocksOf('get_prompt', { description: 'Look', messages })).toEqual([
    text('Look'),
    text('[user]'),
    image,
    text('[assistant]'),
    text('A pixel'),
  ]);
});

test('an answer of another shape arrives as its own text, and _meta keeps long integers', () => {
  const answer = '{"messages":[{"role":"user","content":"hi"}],"_meta":{"id":12345678901234567890}}';
  const result = utilityResult('get_prompt', Payload.parse(answer));
  expect(result.value.content).toEqual([text(answer)]);
  expect(result.source('_meta')).toBe('{"id":12345678901234567890}');
});
