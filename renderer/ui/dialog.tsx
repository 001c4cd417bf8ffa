import { X } from 'lucide-react';
import { Dialog as Radix } from 'radix-ui';
import { useState, type ReactNode } from 'react';
import { useT } from '../stores/language';
import { Button } from './button';
import styles from './overlay.module.css';

interface ModalProps {
  title: string;
  wide?: boolean;
  onClose: () => void;
  children: ReactNode;
}

/** A bare modal box, open for as long as it is rendered. The focus then returns to where it was. */
export function Modal({ title, wide, onClose, children }: ModalProps): ReactNode {
  const [opener] = useState(document.activeElement);
  const restoreFocus = (event: Event): void => {
    event.preventDefault();
    if (opener instanceof HTMLElement && document.activeElement === document.body) opener.focus();
  };
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className={styles.scrim} />
        <Radix.Content
          className={styles.dialog}
          data-wide={wide}
          aria-describedby={undefined}
          onCloseAutoFocus={restoreFocus}
        >
          <Radix.Title hidden>{title}</Radix.Title>
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

interface DialogProps extends ModalProps {
  /** The button that does what the dialog asks about. Cancel comes with it. */
  confirm?: ReactNode;
  /** Any other set of buttons, the main one last. */
  footer?: ReactNode;
}

/** A modal with a title, a body that scrolls, and buttons. */
export function Dialog({ confirm, footer, children, ...modal }: DialogProps): ReactNode {
  const t = useT();
  return (
    <Modal {...modal}>
      <h2 className={styles.dialogTitle}>{modal.title}</h2>
      <div className={styles.dialogBody}>{children}</div>
      {(confirm ?? footer) && (
        <div className={styles.dialogFooter}>
          {footer}
          {confirm && <Button onClick={modal.onClose}>{t('common:cancel')}</Button>}
          {confirm}
        </div>
      )}
      {/* Last, so that the focus starts on the dialog's first field. */}
      <div className={styles.dialogClose}>
        <Button variant="ghost" icon={X} aria-label={t('common:close')} onClick={modal.onClose} />
      </div>
    </Modal>
  );
}
