import type { SamplingPolicy } from '#shared/config';
import { say } from '#shared/message';
import type { ModelSetting } from '#shared/model';
import { SamplingRefusal } from './refusal';
import type { SamplingRequest } from './request';

type Choices = Pick<SamplingPolicy, 'model' | 'allowed_models'>;

export function requireAllowed({ allowed_models }: Choices, model: string): void {
  if (allowed_models.length === 0 || allowed_models.includes(model)) return;
  const allowed = allowed_models.join(', ');
  throw new SamplingRefusal('model-not-allowed', say('sampling:refused.model', { model, allowed }));
}

/** The model of the first hint that fits one. A hint is a part of a name, and a whole name fits best. */
export function matchHints({ modelPreferences }: SamplingRequest, listed: string[]): string | undefined {
  for (const { name } of modelPreferences?.hints ?? []) {
    const hint = name?.toLowerCase();
    if (!hint) continue;
    const fitting = listed.filter((model) => model.toLowerCase().includes(hint));
    if (fitting.length > 0) return fitting.find(({ length }) => length === hint.length) ?? fitting[0];
  }
  return undefined;
}

export function chooseModel(policy: Choices, request: SamplingRequest, setting: ModelSetting): string {
  const { allowed_models } = policy;
  const listed = allowed_models.length > 0 ? allowed_models : [setting.model, ...setting.otherModels];
  const model = policy.model ?? matchHints(request, listed) ?? setting.model;
  requireAllowed(policy, model);
  return model;
}
