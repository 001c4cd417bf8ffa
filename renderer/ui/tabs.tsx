import { Tabs as Radix, ToggleGroup } from 'radix-ui';
import type { ReactNode } from 'react';
import styles from './tabs.module.css';

interface ChoiceProps<Value extends string> {
  label: string;
  options: { value: Value; label: string; count?: number }[];
  value: Value;
  onChange: (value: Value) => void;
}

function chooser<Value extends string>({ options, onChange }: ChoiceProps<Value>): (value: string) => void {
  return (value) => {
    const option = options.find((candidate) => candidate.value === value);
    if (option) onChange(option.value);
  };
}

/** Fills the rest of a page. `children` is the content of the current tab. */
export function Tabs<Value extends string>(props: ChoiceProps<Value> & { children: ReactNode }): ReactNode {
  return (
    // Focus alone selects no tab. A closing dialog gives the focus back, which would undo a jump that it made.
    <Radix.Root
      activationMode="manual"
      className={styles.fill}
      value={props.value}
      onValueChange={chooser(props)}
    >
      <Radix.List className={styles.tabs} aria-label={props.label}>
        {props.options.map(({ value, label, count }) => (
          <Radix.Trigger key={value} value={value}>
            {label} {count !== undefined && <span className={styles.count}>{count}</span>}
          </Radix.Trigger>
        ))}
      </Radix.List>
      <Radix.Content key={props.value} className={styles.fill} value={props.value} tabIndex={-1}>
        {props.children}
      </Radix.Content>
    </Radix.Root>
  );
}

/** One of a few views or filters, all in sight. */
export function Segmented<Value extends string>(props: ChoiceProps<Value>): ReactNode {
  return (
    <ToggleGroup.Root
      type="single"
      className={styles.segmented}
      aria-label={props.label}
      value={props.value}
      onValueChange={chooser(props)}
    >
      {props.options.map(({ value, label, count }) => (
        <ToggleGroup.Item key={value} value={value}>
          {label} {count !== undefined && <span className={styles.count}>{count}</span>}
        </ToggleGroup.Item>
      ))}
    </ToggleGroup.Root>
  );
}
