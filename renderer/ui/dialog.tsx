import { X } from 'lucide-react';
import { Dialog as Radix } from 'radix-ui';
import { useState, type ReactNode } from 'react';
import { useT } from '../stores/language';
import { Button } from './button';
import { HoldInput, useCloseGuard } from './close-guard';
import styles from './overlay.module.css';
import { onMissedEscape } from './presses';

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
        {/* A press on it would take the focus out of a dialog that stays open. */}
        <Radix.Overlay className={styles.scrim} onMouseDown={(event) => event.preventDefault()} />
        <Radix.Content
          className={styles.dialog}
          data-wide={wide}
          aria-describedby={undefined}
          onKeyDown={onMissedEscape(onClose)}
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
  /** What to ask before closing over something that cannot be had again. Typed text needs none. */
  warning?: string;
}

/** A modal with a title, a body that scrolls, and buttons. Over typed text, only those buttons close it unasked. */
export function Dialog({ confirm, footer, warning, children, ...modal }: DialogProps): ReactNode {
  const t = useT();
  const { hold, dismiss, question } = useCloseGuard(modal.title, warning !== undefined, modal.onClose);
  return (
    <Modal {...modal} onClose={dismiss}>
      <h2 className={styles.dialogTitle}>{modal.title}</h2>
      <div className={styles.dialogBody}>
        <HoldInput value={hold}>{children}</HoldInput>
      </div>
      {question && (
        <div className={styles.dialogFooter} data-tone="warning">
          <p role="alert">{warning ?? t('common:unsaved.question')}</p>
          <Button variant="danger" onClick={question.discard}>
            {t('common:unsaved.discard')}
          </Button>
          <Button variant="primary" autoFocus onClick={question.keep}>
            {t('common:unsaved.keep')}
          </Button>
        </div>
      )}
      {(confirm ?? footer) && (
        <div className={styles.dialogFooter} hidden={question !== null}>
          {footer}
          {confirm && <Button onClick={modal.onClose}>{t('common:cancel')}</Button>}
          {confirm}
        </div>
      )}
      {/* Last, so that the focus starts on the dialog's first field. */}
      <div className={styles.dialogClose}>
        <Button variant="ghost" icon={X} aria-label={t('common:close')} onClick={dismiss} />
      </div>
    </Modal>
  );
}
