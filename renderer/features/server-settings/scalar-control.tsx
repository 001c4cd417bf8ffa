import type { ReactNode } from 'react';
import { CONFIG_KEYS, KEY_NAMES, type ConfigKey, type KeyOfKind, type KeyTable } from '#shared/config-keys';
import { useT, type TextKey } from '../../stores/language';
import { Input, Select, Switch } from '../../ui/field';
import styles from './form.module.css';
import { ValueInput } from './value-input';
import { specOf } from './values';

type Choice = KeyTable[KeyOfKind<'choice'>]['choices'][number];

const CHOICE_LABELS = new Map<string, TextKey>(
  KEY_NAMES.flatMap((key): readonly Choice[] => {
    const spec = CONFIG_KEYS[key];
    return 'choices' in spec ? spec.choices : [];
  }).map((choice) => [choice, `keys:choice.${choice}`]),
);

interface ScalarProps {
  name: ConfigKey;
  text: string;
  /** Whether the file sets the key. If not, going back to the default leaves it out. */
  isWritten: boolean;
  /** What an unset key comes to, where that depends on the rest of the entry. */
  inEffect?: string;
  /** A choice that this entry cannot have. */
  without?: string;
  onChange: (text: string) => void;
}

export function ScalarControl({
  name,
  text,
  isWritten,
  inEffect,
  without,
  onChange,
}: ScalarProps): ReactNode {
  const t = useT();
  const spec = specOf(name);
  const usual = String(spec.default ?? '');
  const pick = (next: string): void => onChange(next === usual && !isWritten ? '' : next);
  const isFlag = ['', 'true', 'false'].includes(text);
  const toggle = <Switch checked={(text || usual) !== 'false'} onChange={(on) => pick(String(on))} />;

  if (spec.kind === 'flag' && isFlag) return toggle;
  if (spec.kind === 'flag-or-path')
    return (
      <>
        {text !== 'false' && (
          <div className={styles.wide}>
            <Input
              mono
              id={undefined}
              aria-label={t('keys:caFile')}
              placeholder={t('keys:caFile')}
              value={isFlag ? '' : text}
              onChange={onChange}
            />
          </div>
        )}
        {toggle}
      </>
    );
  if (spec.kind === 'choice') {
    const labelOf = (value: string): string => {
      const meant = value || inEffect;
      const label = meant
        ? CHOICE_LABELS.get(meant)
        : name === 'auth'
          ? 'keys:choice.none'
          : 'keys:choice.auto';
      const words = label ? t(label) : value;
      return value === usual ? t('serverSettings:defaultChoice', { choice: words }) : words;
    };
    const options = [
      ...new Set([usual, ...spec.choices.filter((choice) => choice !== without), text || usual]),
    ];
    return (
      <Select
        options={options.map((value) => ({ value, label: labelOf(value) }))}
        value={text || usual}
        onChange={pick}
      />
    );
  }
  if ('min' in spec)
    return (
      <div className={styles.number}>
        <Input
          inputMode="decimal"
          placeholder={usual || t('serverSettings:off')}
          value={text}
          onChange={onChange}
        />
        {spec.kind === 'seconds' && <span aria-hidden>{t('serverSettings:seconds')}</span>}
      </div>
    );
  return <ValueInput secret={'secret' in spec} value={text} onChange={onChange} />;
}
