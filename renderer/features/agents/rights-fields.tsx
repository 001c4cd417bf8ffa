import { useState, type ReactNode } from 'react';
import { AGENT_MODES, NAME_LENGTHS, type Rights } from '#shared/agents';
import { useSlice } from '../../stores/host';
import { useT } from '../../stores/language';
import { Checkbox, Field, FieldGroup, Input, Select } from '../../ui/field';
import styles from './agents.module.css';

interface Controlled<Value> {
  value: Value;
  onChange: (value: Value) => void;
}

export function ModeSelect(props: Controlled<Rights['mode']> & { 'aria-label'?: string }): ReactNode {
  const t = useT();
  return (
    <Select options={AGENT_MODES.map((value) => ({ value, label: t(`agents:mode.${value}`) }))} {...props} />
  );
}

/** `value` has the plain names of servers, and any toolsets that name none. */
export function ToolsetsField({ value, onChange }: Controlled<string[] | null>): ReactNode {
  const t = useT();
  const servers = useSlice('serverNames');
  const chosen = value ?? servers;
  const toggle = (name: string, on: boolean): void =>
    onChange(on ? [...chosen, name] : chosen.filter((other) => other !== name));
  return (
    <FieldGroup label={t('agents:toolsets.label')}>
      <Checkbox checked={value === null} onChange={(all) => onChange(all ? null : servers)}>
        {t('agents:toolsets.every')}
      </Checkbox>
      <div className={styles.choices}>
        {[...new Set([...servers, ...chosen])].map((name) => (
          <Checkbox key={name} checked={chosen.includes(name)} onChange={(on) => toggle(name, on)}>
            {servers.includes(name) ? name : t('agents:toolsets.unknown', { name })}
          </Checkbox>
        ))}
      </div>
    </FieldGroup>
  );
}

export function NameLengthField({ value, onChange }: Controlled<number>): ReactNode {
  const t = useT();
  const [draft, setDraft] = useState<string | null>(null);
  const { least, most } = NAME_LENGTHS;
  const typed = Number(draft ?? value);
  const isValid = Number.isInteger(typed) && typed >= least && typed <= most;
  const commit = (): void => {
    if (!isValid) return;
    if (typed !== value) onChange(typed);
    setDraft(null);
  };
  return (
    <Field
      label={t('agents:nameLength.label')}
      hint={t('agents:nameLength.hint')}
      error={isValid ? undefined : t('agents:nameLength.range', { least, most })}
    >
      <Input
        inputMode="numeric"
        value={draft ?? String(value)}
        onChange={setDraft}
        onBlur={commit}
        onKeyDown={({ key }) => key === 'Enter' && commit()}
      />
    </Field>
  );
}
