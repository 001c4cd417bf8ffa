import { useCallback, useMemo, useState } from 'react';
import type { Problem } from '#shared/config';
import type { Edit, FormEdit, Saved } from '#shared/edits';
import type { Message } from '#shared/message';
import { parseServerId, serverTitle } from '#shared/server-id';
import { client } from '../../stores/client';
import type { KeptKey } from '../../stores/kept';
import { sentenceOf } from '../../stores/language';
import type { Toast } from '../../stores/toasts';
import { useCheck } from '../config/use-check';
import { offerUndo } from '../switches/undo';
import { clashesOf, operationsOf } from './changes';
import { updateDraft, type EntryDraft } from './drafts';
import { mistakeIn, valueIn } from './values';

type Saving =
  { state: 'idle' | 'running' } | { state: 'failed' | 'refused' | 'no-keychain'; reason: Message };

export interface EntryFormState {
  edit: Edit;
  /** What the file has to say about untouched keys, and what the host would refuse. */
  problems: Problem[];
  /** A mistake or a clash that the host cannot see in `edit`. */
  isBlocked: boolean;
  saving: Saving;
  /** Answers whether the file was written. */
  save: (place?: FormEdit['place']) => Promise<boolean>;
  dismiss: () => void;
}

function savedNotice(name: string, { kept }: Saved): Pick<Toast, 'text' | 'values'> {
  const names = kept.map((secret) => secret.name).join(', ');
  return { text: `serverSettings:saved.${kept[0]?.place ?? 'plain'}`, values: { name, names } };
}

export function useEntryForm(id: KeptKey, server: string, { view, changes }: EntryDraft): EntryFormState {
  const [saving, setSaving] = useState<Saving>({ state: 'idle' });
  const edit = useMemo(
    () => ({
      base: view.version,
      operations: [...changes].flatMap(([key, change]) => operationsOf(server, key, change)),
    }),
    [server, view, changes],
  );
  const preview = useCheck(
    useCallback(
      async (signal: AbortSignal) =>
        edit.operations.length > 0 ? client.call('config.preview', edit, { signal }) : undefined,
      [edit],
    ),
  );
  const refused = preview?.kind === 'refused' && edit.operations.length > 0 ? preview.problems : [];
  const changedKeys = new Set<string | null>(changes.keys());
  const standing = view.problems.filter(({ key }) => !changedKeys.has(key));

  const submit = async (place: FormEdit['place']): Promise<Saving> => {
    const outcome = await client.call('config.submit', { ...edit, place });
    // A project's secrets have no other place to be offered.
    if (outcome.kind === 'no-keychain')
      return {
        state: parseServerId(server).project === null ? outcome.kind : 'failed',
        reason: outcome.reason,
      };
    if (outcome.kind === 'refused')
      return { state: outcome.kind, reason: outcome.problems[0] ?? outcome.reason };
    offerUndo(outcome, savedNotice(serverTitle(server), outcome));
    const saved = await client.call('config.entry', { name: server });
    updateDraft(id, (latest) => ({
      view: saved,
      // Whatever was typed while the save ran is still unsaved.
      changes: new Map(
        [...latest.changes]
          .filter(([key, change]) => change !== changes.get(key))
          .map(([key, { to }]) => [key, { from: valueIn(saved, key), to }]),
      ),
    }));
    return { state: 'idle' };
  };

  return {
    edit,
    problems: [...refused, ...standing],
    isBlocked: [...changes].some(
      ([key, change]) => mistakeIn(change.to) ?? clashesOf(key, change, valueIn(view, key)).length > 0,
    ),
    saving,
    async save(place) {
      setSaving({ state: 'running' });
      const end = await submit(place).catch((error: unknown): Saving => ({
        state: 'failed',
        reason: sentenceOf(error),
      }));
      setSaving(end);
      return end.state === 'idle';
    },
    dismiss: () => setSaving({ state: 'idle' }),
  };
}
