import type { LucideIcon } from 'lucide-react';
import { useState, type ComponentProps, type ReactNode } from 'react';
import { toastError } from '../stores/toasts';
import styles from './button.module.css';
import { Spinner } from './spinner';
import { Tooltip } from './tooltip';

interface ButtonProps extends Omit<ComponentProps<'button'>, 'className'> {
  variant?: 'default' | 'primary' | 'ghost' | 'danger';
  small?: boolean;
  icon?: LucideIcon;
  /** Shows a spinner and ignores clicks. Unlike `disabled`, it keeps the focus. */
  busy?: boolean;
}

export function Button({
  variant = 'default',
  small,
  icon: Icon,
  busy,
  onClick,
  children,
  ...rest
}: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      className={styles.button}
      data-variant={variant}
      data-small={small}
      data-square={children === undefined}
      // "false" would call it enabled even inside a disabled fieldset.
      aria-disabled={busy || undefined}
      onClick={busy ? (event) => event.preventDefault() : onClick}
      {...rest}
    >
      {busy ? <Spinner /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({
  label,
  ...rest
}: Omit<ButtonProps, 'children'> & { icon: LucideIcon; label: string }): ReactNode {
  return (
    <Tooltip text={label}>
      <Button variant="ghost" aria-label={label} {...rest} />
    </Tooltip>
  );
}

/** A button that is busy until its `action` ends. A rejection becomes a toast. */
export function ActionButton({
  action,
  ...rest
}: Omit<ButtonProps, 'onClick' | 'busy'> & { action: () => Promise<unknown> }): ReactNode {
  const [busy, setBusy] = useState(false);
  const run = (): void => {
    setBusy(true);
    void action()
      .catch(toastError)
      .finally(() => setBusy(false));
  };
  return <Button {...rest} busy={busy} onClick={run} />;
}
