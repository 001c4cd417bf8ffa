import { generateText } from 'ai';
import { z } from 'zod';
import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import type { ModelTest, Provider } from '#shared/model';
import type { Clock } from '#core/base/clock';
import type { Network } from '#core/base/network';
import { withTimeLimit } from '#core/base/waiting';
import { modelOptions } from './language-model';
import type { ModelAccess } from './model-store';
import { describeStatus, providerError } from './provider-error';

interface ProbeServices {
  clock: Clock;
  network: Network;
}

/** A local model may have to be loaded first. */
const PROBE_SECONDS = 60;

const listSchema = z.object({ data: z.array(z.object({ id: z.string() })) });

function probe<Result>(
  clock: Clock,
  provider: Provider,
  signal: AbortSignal,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const silent = say('sampling:provider.silent', { url: provider.baseUrl, seconds: PROBE_SECONDS });
  return withTimeLimit(clock, PROBE_SECONDS, signal, new TalariaError('failed', silent), work).catch(
    (error: unknown) => Promise.reject(providerError(provider, error)),
  );
}

export async function testModel(
  { clock, network }: ProbeServices,
  access: ModelAccess,
  signal: AbortSignal,
): Promise<ModelTest> {
  const startedAt = clock.elapsed();
  const { response, text, finishReason } = await probe(clock, access, signal, (abortSignal) =>
    generateText({ ...modelOptions(network, access), prompt: 'Say OK.', maxOutputTokens: 32, abortSignal }),
  );
  // A reasoning model can spend so few tokens before it says anything.
  if (text === '' && finishReason !== 'length') throw new TalariaError('failed', say('sampling:emptyAnswer'));
  return { model: response.modelId, ms: Math.round(clock.elapsed() - startedAt) };
}

export function listModels(
  { clock, network }: ProbeServices,
  access: ModelAccess<Provider>,
  outer: AbortSignal,
): Promise<string[]> {
  const { api, baseUrl, key } = access;
  const [path, headers] =
    api === 'anthropic'
      ? ['/models?limit=1000', { 'anthropic-version': '2023-06-01', 'x-api-key': key ?? '' }]
      : ['/models', key ? { authorization: `Bearer ${key}` } : undefined];
  return probe(clock, access, outer, async (signal) => {
    const response = await network.fetch(baseUrl + path, { headers, signal });
    const list = listSchema.safeParse(await response.json().catch(() => null));
    if (!response.ok)
      throw new TalariaError('failed', describeStatus(access, response.status, response.statusText));
    if (!list.success) throw new TalariaError('failed', say('sampling:provider.notAnApi', { url: baseUrl }));
    return [...new Set(list.data.data.map(({ id }) => id))].sort();
  });
}
