import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { ActivityLog } from '#core/activity/activity-log';
import { Payload } from '#core/base/payload';
import { createAnswerer } from '#core/servers/answerer';
import { QuestionDesk } from '#core/questions/question-desk';
import { ModelStore } from '#core/sampling/model/model-store';
import { Sampler } from '#core/sampling/sampler';
import { Scrubber } from '#core/secrets/scrubber';
import { createNetwork } from '#node/network/network';
import { FakeClock } from './fake-clock';

export const text = (words) => ({ type: 'text', text: words });
export const user = (...content) => ({ role: 'user', content });
export const assistant = (...content) => ({ role: 'assistant', content });
export const HELLO = { messages: [{ role: 'user', content: text('Hello') }], maxTokens: 100 };

const DEFAULTS = {
  enabled: true,
  model: null,
  allowed_models: [],
  max_tokens_cap: 4096,
  timeout: 30,
  max_rpm: 10,
  max_tool_rounds: 5,
  max_tokens_per_day: 500_000,
};

/** An agent that answers each request with what `respond` gives, and keeps what it was asked. */
export function agentWith(capabilities, respond) {
  const asked = [];
  async function ask(method, params, signal) {
    asked.push(params.value);
    return { result: Payload.of(await respond(params.value, signal)) };
  }
  return { capabilities, ask, asked };
}

/** Everything that answers servers' requests, on a fake clock and a real network, with no server in front. */
export async function startAnswerer({
  block = null,
  limits = {},
  panel = false,
  clock = new FakeClock(),
  home = mkdtempSync(join(tmpdir(), 's-')),
} = {}) {
  const scrubber = new Scrubber();
  const activity = new ActivityLog(clock, scrubber);
  const events = [];
  activity.recorded.on((event) => events.push(event));
  const models = new ModelStore({ home, scrubber, block: () => block });
  const sampler = new Sampler({ clock, network: createNetwork({}), home, models, activity, scrubber });
  sampler.load();
  onTestFinished(() => sampler.stop());
  const desk = panel ? new QuestionDesk() : null;
  const answerer = createAnswerer({ clock, models, sampler, desk });
  const policy = { sampling: { ...DEFAULTS, ...limits }, elicitation: { enabled: true, timeout: 300 } };

  const asking =
    (method) =>
    async (params, { server = 'lab', agent = null, signal = new AbortController().signal } = {}) => {
      const answer = await answerer.answer({
        server,
        policy,
        method,
        params: Payload.of(params),
        agent,
        signal,
      });
      return answer.result?.value ?? { error: answer.error.value };
    };
  const view = (server = 'lab') => sampler.view(server, policy.sampling);
  const [sample, elicit] = ['sampling/createMessage', 'elicitation/create'].map(asking);
  return { clock, home, events, sampler, desk, answerer, policy, view, sample, elicit };
}
