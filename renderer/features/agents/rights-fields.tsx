import { useState, type ReactNode } from 'react';
import { AGENT_MODES, NAME_LENGTHS, type Rights } from '#shared/agents';
import { useServers } from '../../stores/host';
import { useT } from '../../stores/language';
import { Checkbox, Field, FieldGroup, Input, Select, Textarea } from '../../ui/field';
import { useLeaving } from '../../ui/use-leaving';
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
  const servers = [...new Set(useServers().map(({ label }) => label))];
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

interface LinesFieldProps extends Controlled<string[]> {
  what: 'allow' | 'deny' | 'projects';
  placeholder: string;
}

/** One item on each line, saved when the field is left. */
function LinesField({ what, placeholder, value, onChange }: LinesFieldProps): ReactNode {
  const t = useT();
  const [draft, setDraft] = useState<string | null>(null);
  const commit = (): void => {
    const lines = draft
      ?.split('\n')
      .map((line) => line.trim())
      .filter(Boolean);
    if (lines && lines.join('\n') !== value.join('\n')) onChange(lines);
    setDraft(null);
  };
  const label = t(`agents:rules.${what}`);
  const onBlur = useLeaving(label, draft !== null, commit);
  return (
    <Field label={label} hint={t(`agents:rules.${what}Hint`)}>
      <Textarea
        mono
        rows={2}
        placeholder={placeholder}
        value={draft ?? value.join('\n')}
        onChange={setDraft}
        onBlur={onBlur}
      />
    </Field>
  );
}

export function RuleFields({
  rights: { allow, deny, read_only, projects },
  onChange,
}: {
  rights: Rights;
  onChange: (changes: Partial<Rights>) => void;
}): ReactNode {
  const t = useT();
  return (
    <div className={styles.rules}>
      <Checkbox checked={read_only} onChange={(on) => onChange({ read_only: on })}>
        {t('agents:rules.readOnly')}
      </Checkbox>
      <LinesField
        what="allow"
        placeholder={t(allow === null ? 'agents:rules.everyTool' : 'agents:rules.noTool')}
        value={allow ?? []}
        onChange={(globs) => onChange({ allow: globs.length > 0 ? globs : null })}
      />
      <LinesField
        what="deny"
        placeholder={t('agents:rules.noTool')}
        value={deny}
        onChange={(globs) => onChange({ deny: globs })}
      />
      <LinesField
        what="projects"
        placeholder=""
        value={projects}
        onChange={(folders) => onChange({ projects: folders })}
      />
    </div>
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
  const label = t('agents:nameLength.label');
  const onBlur = useLeaving(label, draft !== null, commit);
  return (
    <Field
      label={label}
      hint={t('agents:nameLength.hint')}
      error={isValid ? undefined : t('agents:nameLength.range', { least, most })}
    >
      <Input
        inputMode="numeric"
        value={draft ?? String(value)}
        onChange={setDraft}
        onBlur={onBlur}
        onKeyDown={({ key }) => key === 'Enter' && commit()}
      />
    </Field>
  );
}
