import type { ReactNode } from 'react';
import type { JudgedValue } from '#shared/secrets';
import { useT } from '../../stores/language';
import { Disclosure } from '../../ui/disclosure';
import { Checkbox } from '../../ui/field';
import { Stack, Text } from '../../ui/layout';
import { printable } from '../../ui/text';

interface Props {
  values: JudgedValue[];
  onMark: (name: string, secret: boolean) => void;
}

/** Lets the user overrule Talaria on which values of an entry are secrets. */
export function SecretMarkList({ values, onMark }: Props): ReactNode {
  const t = useT();
  if (values.length === 0) return null;
  const count = values.filter(({ secret }) => secret).length;
  return (
    <Disclosure label={t('addServer:marks.title', { secrets: count, all: values.length })}>
      <Stack gap={6}>
        <Text small tone="neutral">
          {t('addServer:marks.hint')}
        </Text>
        {values.map(({ key, name, secret }) => (
          <Checkbox key={name} checked={secret} onChange={(checked) => onMark(name, checked)}>
            <Text mono>
              {printable(key.endsWith(name) || name.startsWith(key) ? name : `${key} › ${name}`)}
            </Text>
          </Checkbox>
        ))}
      </Stack>
    </Disclosure>
  );
}
