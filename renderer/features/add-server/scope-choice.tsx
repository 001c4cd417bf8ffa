import type { ReactNode } from 'react';
import type { Scope } from '#shared/config';
import { useT } from '../../stores/language';
import { Field, Select } from '../../ui/field';
import { chosenScope, type DraftChoices, type NewDraft } from './choices';
import { scopesFor } from './suggest-scope';

interface Props {
  draft: NewDraft;
  choices: DraftChoices;
  onChange: (choices: DraftChoices) => void;
}

/** Who shares the server, and what follows from that. */
export function ScopeChoice({ draft, choices, onChange }: Props): ReactNode {
  const t = useT();
  const scope = chosenScope(draft, choices);
  const side = 'url' in draft.entry ? 'remote' : 'local';
  const choose = (chosen: Scope): void =>
    onChange({ ...choices, scopes: new Map(choices.scopes).set(draft.name, chosen) });
  return (
    <Field inline label={t('addServer:scope.label')} hint={t(`addServer:scope.${side}.${scope}`)}>
      <Select
        value={scope}
        onChange={choose}
        options={scopesFor(draft.entry).map((value) => ({ value, label: t(`addServer:scope.${value}`) }))}
      />
    </Field>
  );
}
