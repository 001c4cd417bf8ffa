import { Dialog as Radix } from 'radix-ui';
import { useEffect, useId, useRef, useState, type ReactNode } from 'react';
import { HoldInput, useHeldInput } from './close-guard';
import overlay from './overlay.module.css';
import { onMissedEscape, useArmed, useOpenPrompts } from './presses';
import styles from './prompt.module.css';

interface PromptFrameProps {
  wide?: boolean;
  /** What Escape does. Give it only where leaving answers nothing. */
  onEscape?: () => void;
  /** A `Prompt`. Several can follow each other in one frame, so that the page never shows between them. */
  children: ReactNode;
}

/** A modal that a click outside does not close. When it goes, the focus returns to where it was. */
export function PromptFrame({ wide, onEscape, children }: PromptFrameProps): ReactNode {
  const [opener] = useState(document.activeElement);
  const frame = useRef<HTMLDivElement>(null);
  useEffect(() => {
    useOpenPrompts.setState((count) => count + 1);
    return () => useOpenPrompts.setState((count) => count - 1);
  }, []);
  return (
    <Radix.Root open>
      <Radix.Portal>
        <Radix.Overlay className={overlay.scrim} onMouseDown={(event) => event.preventDefault()} />
        <Radix.Content
          ref={frame}
          className={overlay.dialog}
          data-wide={wide}
          aria-describedby={undefined}
          onEscapeKeyDown={onEscape}
          onKeyDown={onMissedEscape(onEscape)}
          onOpenAutoFocus={(event) => {
            event.preventDefault();
            frame.current?.querySelector<HTMLElement>('[tabindex="0"]')?.focus();
          }}
          onCloseAutoFocus={(event) => {
            event.preventDefault();
            // A control of a prompt underneath is disabled for now, so that prompt takes the focus itself.
            const target = opener?.matches(':disabled') ? opener.closest('[tabindex]') : opener;
            if (target instanceof HTMLElement && document.activeElement === document.body) target.focus();
          }}
        >
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

interface PromptProps {
  title: string;
  /** Stands for what is asked. When it changes, the prompt is armed anew. */
  shown: string;
  /** The buttons, the main one last. */
  answers: ReactNode;
  children: ReactNode;
}

/**
 * Asks for a decision that cannot be taken back. Its controls are disabled until it is armed, and the focus
 * starts on its text, where no key answers anything.
 */
export function Prompt({ title, shown, answers, children }: PromptProps): ReactNode {
  const isArmed = useArmed(shown);
  const { hold } = useHeldInput(title);
  const id = useId();
  const body = useRef<HTMLDivElement>(null);
  useEffect(() => body.current?.focus(), [shown]);
  return (
    <>
      <Radix.Title className={overlay.dialogTitle}>
        <span id={id}>{title}</span>
      </Radix.Title>
      <div
        ref={body}
        className={`${overlay.dialogBody} ${styles.body}`}
        role="group"
        aria-labelledby={id}
        tabIndex={0}
      >
        <fieldset className={styles.controls} role="none" disabled={!isArmed}>
          <HoldInput value={hold}>{children}</HoldInput>
        </fieldset>
      </div>
      <div className={overlay.dialogFooter}>
        <fieldset className={styles.controls} role="none" disabled={!isArmed}>
          {answers}
        </fieldset>
      </div>
    </>
  );
}
