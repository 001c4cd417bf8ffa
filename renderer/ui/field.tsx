import { ChevronDown, Search } from 'lucide-react';
import { Switch as RadixSwitch } from 'radix-ui';
import { createContext, use, useId, useRef, useState, type ComponentProps, type ReactNode } from 'react';
import { useT } from '../stores/language';
import { useUnsavedInput } from './close-guard';
import styles from './field.module.css';
import { useShortcut } from './shortcut';

type ControlProps = Pick<
  ComponentProps<'input'>,
  'id' | 'aria-describedby' | 'aria-invalid' | 'aria-required'
>;

const Control = createContext<ControlProps>({});

interface FieldProps {
  label: string;
  /** Small things that follow the label. */
  marks?: ReactNode;
  hint?: string;
  error?: string;
  required?: boolean;
  /** Puts the control at the end of the label's line, as in a list of settings. */
  inline?: boolean;
  /** One control from this file, which is labelled and described without further wiring. */
  children: ReactNode;
}

export function Field({ label, marks, hint, error, required, inline, children }: FieldProps): ReactNode {
  const t = useT();
  const id = useId();
  const control = {
    id,
    'aria-describedby': `${id}-notes`,
    'aria-invalid': Boolean(error),
    'aria-required': required,
  };
  return (
    <div className={styles.field} data-inline={inline}>
      <div className={styles.label}>
        <label htmlFor={id}>{label}</label>
        {required && <span aria-hidden>{t('common:required')}</span>}
        {marks}
      </div>
      <div className={styles.slot}>
        <Control value={control}>{children}</Control>
      </div>
      <Notes id={`${id}-notes`} error={error} hint={hint} />
    </div>
  );
}

function Notes({ id, error, hint }: Pick<FieldProps, 'error' | 'hint'> & { id?: string }): ReactNode {
  return (
    <div id={id} className={styles.notes}>
      {error && (
        <p className={styles.error} role="alert">
          {error}
        </p>
      )}
      {hint && <p>{hint}</p>}
    </div>
  );
}

/** Several controls under one name. */
export function FieldGroup({
  label,
  marks,
  hint,
  error,
  required,
  children,
}: Omit<FieldProps, 'inline'>): ReactNode {
  const t = useT();
  return (
    <fieldset aria-label={label}>
      <legend className={styles.label}>
        {label}
        {required && <span>{t('common:required')}</span>}
        {marks}
      </legend>
      <Notes error={error} hint={hint} />
      <div className={styles.group}>
        <Control value={{}}>{children}</Control>
      </div>
    </fieldset>
  );
}

type TextProps<Tag extends 'input' | 'textarea'> = Omit<ComponentProps<Tag>, 'className' | 'onChange'> & {
  mono?: boolean;
  onChange: (value: string) => void;
};

/** A text counts as unsaved while it differs from what the field began with. */
function useTyping(value: unknown): void {
  const [first] = useState(value);
  useUnsavedInput(value !== first);
}

export function Input({ mono, onChange, ...rest }: TextProps<'input'>): ReactNode {
  useTyping(rest.type === 'search' ? '' : rest.value);
  return (
    <input
      className={styles.control}
      data-mono={mono}
      spellCheck={false}
      {...use(Control)}
      {...rest}
      onChange={(event) => onChange(event.target.value)}
    />
  );
}

/** Grows with its text, from `rows` lines. */
export function Textarea({ mono, rows = 3, onChange, ...rest }: TextProps<'textarea'>): ReactNode {
  useTyping(rest.value);
  return (
    <textarea
      className={styles.control}
      style={{ minHeight: `calc(${rows}lh + 8px)` }}
      data-mono={mono}
      spellCheck={false}
      {...use(Control)}
      {...rest}
      onChange={(event) => onChange(event.target.value)}
    />
  );
}

/** The search box of a page: Ctrl/Cmd+F reaches it and Escape clears it. */
export function SearchInput({
  label,
  ...rest
}: Pick<TextProps<'input'>, 'onChange' | 'onKeyDown' | 'autoFocus'> & {
  label: string;
  value: string;
}): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  useShortcut('f', () => input.current?.select());
  return (
    <div className={styles.search}>
      <Search />
      <Input ref={input} type="search" aria-label={label} placeholder={label} {...rest} />
    </div>
  );
}

interface SelectProps<Value extends string> extends Pick<
  ComponentProps<'select'>,
  'aria-label' | 'disabled'
> {
  options: { value: Value; label: string }[];
  value: Value;
  onChange: (value: Value) => void;
}

export function Select<Value extends string>({ options, onChange, ...rest }: SelectProps<Value>): ReactNode {
  const choose = (index: number): void => {
    const option = options[index];
    if (option) onChange(option.value);
  };
  return (
    <div className={styles.select}>
      <select
        className={styles.control}
        {...use(Control)}
        {...rest}
        onChange={(event) => choose(event.target.selectedIndex)}
      >
        {options.map(({ value, label }) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
      <ChevronDown />
    </div>
  );
}

interface ToggleProps extends Pick<ComponentProps<'button'>, 'aria-label' | 'disabled' | 'tabIndex'> {
  checked: boolean;
  onChange: (checked: boolean) => void;
}

/** For what is on or off. Name it with a `Field` or an `aria-label`. */
export function Switch({ onChange, ...rest }: ToggleProps): ReactNode {
  return (
    <RadixSwitch.Root className={styles.switch} {...use(Control)} {...rest} onCheckedChange={onChange}>
      <RadixSwitch.Thumb />
    </RadixSwitch.Root>
  );
}

/** For picking among several. `children` is its label. */
export function Checkbox({ onChange, children, ...rest }: ToggleProps & { children: ReactNode }): ReactNode {
  return (
    <label className={styles.checkbox}>
      <input type="checkbox" {...rest} onChange={(event) => onChange(event.target.checked)} />
      {children}
    </label>
  );
}
