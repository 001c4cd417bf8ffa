import { expect, test } from 'vitest';
import { TalariaError } from '#shared/errors';
import { HOST_WORDS } from '#shared/locales/host-words';
import { mapValues, say } from '#shared/message';

const chinese = HOST_WORDS['zh-CN'];
const inner = say('errors:serverDisabled', { server: 'hunter2' });

test('a sentence within a sentence is translated too, after crossing to the window', () => {
  const outer = say('errors:internal', { reason: new TalariaError('invalid', inner) });
  expect(outer.message).toContain(inner.message);
  expect(chinese(structuredClone(outer))).toContain(chinese(inner));
  expect(chinese(outer)).not.toContain(inner.message);
});

test('scrubbing reaches the values of inner sentences', () => {
  const outer = say('errors:internal', { reason: [say('errors:cancelled'), inner] });
  const scrubbed = mapValues(outer, (text) => text.replace('hunter2', '[REDACTED]'));
  expect(JSON.stringify(scrubbed)).not.toContain('hunter2');
  expect(chinese(scrubbed)).toContain('[REDACTED]');
});
