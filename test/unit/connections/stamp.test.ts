import { expect, test } from 'vitest';
import { Payload } from '#core/base/payload';
import { META, stamp } from '#core/protocol/meta';

const ENVELOPE = { version: '2026-07-28', clientInfo: { name: 'talaria' }, capabilities: {} };

test.each([
  [Payload.of({ cursor: undefined }), {}],
  [Payload.of({ cursor: undefined, _meta: undefined }), {}],
  [Payload.of({ cursor: '{', limit: undefined }), { cursor: '{' }],
  [Payload.parse(' {\n} '), {}],
])('a stateless request is valid JSON when its params are %j', (params, members) => {
  const { _meta, ...rest } = JSON.parse(stamp(params, ENVELOPE));
  expect(rest).toEqual(members);
  expect(_meta[META.version]).toBe(ENVELOPE.version);
});
