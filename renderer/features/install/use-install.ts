import { useEffect, useEffectEvent, useRef, useState } from 'react';
import type { Scope } from '#shared/config';
import type { InputOf } from '#shared/contract/index';
import type { EditEntry, Operation } from '#shared/edits';
import { isReady, wantsSignIn, type InstallDraft, type InstallPlan } from '#shared/install';
import type { SecretPlace } from '#shared/secrets';
import { client } from '../../stores/client';
import { useAction, type ActionStatus } from '../../stores/use-action';
import { announceAdded } from '../add-server/announce-added';
import { scopesFor, suggestScope } from '../add-server/suggest-scope';

const TYPING_PAUSE_MS = 150;

export type Request = InputOf<'install.plan'>;

/** The choices that the host needs only when it tests or saves. */
export interface Finish {
  scope?: Scope;
  place?: SecretPlace;
  folder?: string;
}

export function scopeOf({ name, entry }: InstallDraft, chosen: Scope | undefined): Scope {
  // The sandbox's folders say nothing about where the server works.
  const { sandbox, ...own } = entry;
  return chosen && scopesFor(own).includes(chosen) ? chosen : suggestScope(name, own);
}

interface Install {
  /** The last one stays on show during typing. */
  plan: InstallPlan | null;
  error: unknown;
  test: ActionStatus<'config.test'>;
  save: ActionStatus<'config.submit'>;
  /** Plans, tests and saves. Resolves with what was saved, or with the plan if that is not complete. */
  run: (finish: Finish) => Promise<{ name: string; signsIn: boolean } | InstallPlan | null>;
  stop: () => void;
}

/** Follows a form with the host's plan for it, and carries that out. */
export function useInstall(request: Request): Install {
  const [planned, setPlanned] = useState<Pick<Install, 'plan' | 'error'>>({ plan: null, error: null });
  const [tried, setTried] = useState('');
  const [test, save] = [useAction('config.test'), useAction('config.submit')];
  const planning = useRef<AbortController>(null);
  const question = JSON.stringify(request);

  async function replan(): Promise<InstallPlan | null> {
    planning.current?.abort();
    const { signal } = (planning.current = new AbortController());
    try {
      const plan = await client.call('install.plan', request, { signal });
      if (signal.aborted) return null;
      setPlanned({ plan, error: null });
      return plan;
    } catch (error) {
      if (!signal.aborted) setPlanned(({ plan }) => ({ plan, error }));
      return null;
    }
  }

  const pause = useRef<ReturnType<typeof setTimeout>>(undefined);
  const follow = useEffectEvent(() => {
    pause.current = setTimeout(() => void replan(), planned.plan ? TYPING_PAUSE_MS : 0);
  });
  useEffect(() => {
    follow();
    return () => {
      clearTimeout(pause.current);
      planning.current?.abort();
    };
  }, [question]);

  const run: Install['run'] = async ({ scope, place, folder }) => {
    clearTimeout(pause.current);
    const plan = await replan();
    if (!plan?.draft || !isReady(plan)) return plan;
    const { draft } = plan;
    const { name, secrets } = draft;
    const adding = (more: EditEntry): Operation[] => [
      { op: 'add', server: name, entry: { ...draft.entry, scope: scopeOf(draft, scope), ...more } },
    ];
    setTried(question);
    save.reset();
    const tested = await test.run({ operations: adding({}), secrets, server: name, folder });
    if (tested.state !== 'done' || tested.result.kind !== 'tested') return null;
    const signsIn = wantsSignIn(draft, tested.result.report);
    if (tested.result.report.failure && !signsIn) return null;
    if (signsIn) test.reset();
    const operations = adding(signsIn ? { auth: 'oauth' } : {});
    const saved = await save.run({ operations, secrets, place });
    if (saved.state !== 'done' || saved.result.kind !== 'saved') return null;
    announceAdded(operations, saved.result);
    return { name, signsIn };
  };

  // An outcome must not stand beside values that it is not about.
  const isCurrent = tried === question;
  return {
    ...planned,
    test: isCurrent ? test.status : { state: 'idle' },
    save: isCurrent ? save.status : { state: 'idle' },
    run,
    stop: test.reset,
  };
}
