import { useState, type ReactNode } from 'react';
import type { ImportDraft, ImportPreview } from '#shared/import';
import { useSlice } from '../../stores/host';
import { useT } from '../../stores/language';
import { navigate } from '../../stores/navigation';
import { useAction } from '../../stores/use-action';
import { Button } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { Dialog } from '../../ui/dialog';
import { announceAdded } from './announce-added';
import { carryChoicesOver } from './carry-over';
import { editOf, hasSecrets, isComplete, isNew, chosenName, NO_CHOICES, type DraftChoices } from './choices';
import { DraftCard } from './draft-card';
import styles from './drafts.module.css';
import { ImportNotes } from './import-notes';
import { PlaceChoice, placesFrom, type ValuePlace } from './place-choice';
import { SaveTrouble } from './save-trouble';

interface Props {
  title: string;
  /** `null` while there is nothing to show. */
  preview: ImportPreview | null;
  onClose: () => void;
  /** Where the drafts come from. */
  children: ReactNode;
}

/** Lets the user look over, complete, test and save the servers that were pasted or found. */
export function DraftsDialog({ title, preview, onClose, children }: Props): ReactNode {
  const t = useT();
  const existing = useSlice('serverNames');
  const { status, run } = useAction('config.submit');
  const [chosenPlace, setPlace] = useState<ValuePlace>();
  const [made, setMade] = useState<{ about: ImportDraft[]; choices: DraftChoices }>({
    about: [],
    choices: NO_CHOICES,
  });
  const about = preview?.drafts ?? [];
  const choices = made.about === about ? made.choices : carryChoicesOver(made.choices, made.about, about);
  const setChoices = (next: DraftChoices): void => setMade({ about, choices: next });

  const drafts = preview?.drafts.filter(isNew) ?? [];
  const chosen = drafts.filter(({ name }) => !choices.leftOut.has(name));
  const saving = status.state === 'running';
  const nameErrorOf = (draft: ImportDraft): string | undefined => {
    const name = chosenName(draft, choices);
    if (saving || choices.leftOut.has(draft.name)) return undefined;
    if (name === '') return t('addServer:name.missing');
    const isTaken =
      existing.includes(name) ||
      chosen.some((other) => other !== draft && chosenName(other, choices) === name);
    return isTaken ? t('addServer:name.taken') : undefined;
  };
  const appsOf = ({ origins }: ImportDraft): string =>
    [
      ...new Set(
        origins.flatMap(({ path }) => preview?.sources.find((source) => source.path === path)?.name ?? []),
      ),
    ].join(', ');

  async function save(): Promise<void> {
    const edit = editOf(chosen, choices);
    const end = await run({ ...edit, place: chosenPlace });
    if (end.state !== 'done' || end.result.kind !== 'saved') return;
    announceAdded(edit.operations, end.result);
    navigate({ page: 'servers' });
    onClose();
  }

  const footer = (
    <>
      {preview && chosen.some((draft) => hasSecrets(draft, choices)) && (
        <PlaceChoice<ValuePlace>
          places={[...placesFrom(preview.place), 'config']}
          value={chosenPlace ?? preview.place}
          onChange={setPlace}
        />
      )}
      <Button onClick={onClose}>{t('common:cancel')}</Button>
      <Button
        variant="primary"
        busy={saving}
        disabled={
          chosen.length === 0 ||
          chosen.some((draft) => nameErrorOf(draft) !== undefined || !isComplete(draft, choices))
        }
        onClick={() => void save()}
      >
        {chosen.length > 1 ? t('addServer:saveMany', { count: chosen.length }) : t('addServer:open')}
      </Button>
    </>
  );

  return (
    <Dialog wide title={title} footer={footer} onClose={onClose}>
      {children}
      {preview?.hermesStartsToo && chosen.length > 0 && (
        <Callout>{t('addServer:hermesStartsToo', { count: chosen.length })}</Callout>
      )}
      {drafts.length > 0 && (
        <ul className={styles.drafts}>
          {drafts.map((draft) => (
            <DraftCard
              key={draft.name}
              draft={draft}
              foundIn={appsOf(draft)}
              optional={drafts.length > 1}
              nameError={nameErrorOf(draft)}
              choices={choices}
              onChange={setChoices}
            />
          ))}
        </ul>
      )}
      {preview && <ImportNotes preview={preview} />}
      <SaveTrouble status={status} />
    </Dialog>
  );
}
