import { Plus, X } from 'lucide-react';
import { useRef, type ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { isSecretName } from '#shared/secret-names';
import { useT } from '../../stores/language';
import { Button } from '../../ui/button';
import { Input } from '../../ui/field';
import styles from './form.module.css';
import { ValueInput } from './value-input';
import type { Pair } from './values';

interface EditorProps<Item> {
  label: string;
  items: Item[];
  onChange: (items: Item[]) => void;
}

interface RowsProps<Item> extends EditorProps<Item> {
  blank: Item;
  children: (item: Item, name: string, change: (item: Item) => void) => ReactNode;
}

function Rows<Item>({ label, items, blank, onChange, children }: RowsProps<Item>): ReactNode {
  const t = useT();
  const box = useRef<HTMLDivElement>(null);
  /** Keeps the keyboard in the list: in row `index`, or on the button that follows the last. */
  const changeAndFocus = (next: Item[], index: number): void => {
    flushSync(() => onChange(next));
    box.current?.children[index]?.querySelector<HTMLElement>('input, button')?.focus();
  };
  return (
    <div ref={box} className={styles.rows}>
      {items.map((item, index) => {
        const name = `${label} ${index + 1}`;
        return (
          <div key={index}>
            {children(item, name, (changed) => onChange(items.with(index, changed)))}
            <Button
              variant="ghost"
              icon={X}
              aria-label={t('common:form.remove', { name })}
              onClick={() => changeAndFocus(items.toSpliced(index, 1), index)}
            />
          </div>
        );
      })}
      <div>
        <Button small icon={Plus} onClick={() => changeAndFocus([...items, blank], items.length)}>
          {t('serverSettings:add')}
        </Button>
      </div>
    </div>
  );
}

export function ListEditor(props: EditorProps<string>): ReactNode {
  return (
    <Rows {...props} blank="">
      {(item, name, change) => <ValueInput aria-label={name} value={item} onChange={change} />}
    </Rows>
  );
}

export function PairsEditor(props: EditorProps<Pair>): ReactNode {
  const t = useT();
  return (
    <Rows {...props} blank={{ name: '', value: '' }}>
      {(pair, row, change) => (
        <div className={styles.pair}>
          <Input
            mono
            aria-label={t('serverSettings:pair.nameOf', { row })}
            placeholder={t('serverSettings:pair.name')}
            value={pair.name}
            onChange={(name) => change({ ...pair, name })}
          />
          <ValueInput
            aria-label={t('serverSettings:pair.valueFor', { row: pair.name.trim() || row })}
            placeholder={t('serverSettings:pair.value')}
            secret={isSecretName(pair.name)}
            value={pair.value}
            onChange={(value) => change({ ...pair, value })}
          />
        </div>
      )}
    </Rows>
  );
}
