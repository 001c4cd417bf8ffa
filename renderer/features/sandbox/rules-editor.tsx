import type { ReactNode } from 'react';
import { noRules, RULE_LISTS, type SandboxRules } from '#shared/sandbox';
import { useT } from '../../stores/language';
import { Field, FieldGroup, Switch } from '../../ui/field';
import { Stack } from '../../ui/layout';
import { ListEditor } from '../server-settings/row-editors';

interface RulesEditorProps {
  rules: SandboxRules;
  onChange: (rules: SandboxRules) => void;
}

export function RulesEditor({ rules, onChange }: RulesEditorProps): ReactNode {
  const t = useT();
  return (
    <Stack gap={16}>
      {RULE_LISTS.map((list) => (
        <FieldGroup key={list} label={t(`sandboxCard:list.${list}`)} hint={t(`sandboxCard:hint.${list}`)}>
          <ListEditor
            label={t(`sandboxCard:list.${list}`)}
            items={rules[list]}
            onChange={(items) => onChange({ ...rules, [list]: items })}
          />
        </FieldGroup>
      ))}
    </Stack>
  );
}

interface SandboxFieldProps {
  rules: SandboxRules | null;
  marks: ReactNode;
  error?: string;
  onChange: (rules: SandboxRules | null) => void;
}

/** The `sandbox` key in a server's Settings form. */
export function SandboxField({ rules, marks, error, onChange }: SandboxFieldProps): ReactNode {
  const t = useT();
  return (
    <Stack>
      <Field inline label={t('keys:sandbox.label')} hint={t('keys:sandbox.help')} marks={marks} error={error}>
        <Switch checked={rules !== null} onChange={(on) => onChange(on ? noRules() : null)} />
      </Field>
      {rules && <RulesEditor rules={rules} onChange={onChange} />}
    </Stack>
  );
}
