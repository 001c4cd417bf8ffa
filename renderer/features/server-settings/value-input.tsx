import { Eye, EyeOff } from 'lucide-react';
import { useState, type ClipboardEvent, type ComponentProps, type ReactNode } from 'react';
import { useT } from '../../stores/language';
import { IconButton } from '../../ui/button';
import { Input, Textarea } from '../../ui/field';
import styles from './form.module.css';
import { applyDottedEdit, dotted } from './masked-text';

interface ValueInputProps extends Pick<
  ComponentProps<typeof Input>,
  'aria-label' | 'placeholder' | 'onChange'
> {
  value: string;
  /** What is typed is hidden too, unless it is a `${NAME}`. */
  secret?: boolean;
}

function putCaretAtEnd(box: HTMLTextAreaElement | null): void {
  box?.setSelectionRange(box.value.length, box.value.length);
}

/** A text from the config, with dots for each secret that the host keeps from the window. */
export function ValueInput({ value, secret, onChange, ...rest }: ValueInputProps): ReactNode {
  const t = useT();
  const [revealed, setRevealed] = useState(false);
  // An input drops line breaks. Once the box is being edited as lines it stays so, to keep the caret.
  const [editsLines, setEditsLines] = useState(false);
  const text = value.replaceAll('\r\n', '\n');
  const shown = dotted(text);
  const isTypedSecret = secret && text !== '' && shown === text && !text.includes('${');
  const isHidden = isTypedSecret && !revealed;
  const change = (edited: string): void => onChange(applyDottedEdit(text, edited));
  const pasteLines = (event: ClipboardEvent<HTMLInputElement>): void => {
    const pasted = event.clipboardData.getData('text');
    if (!pasted.trim().includes('\n')) return;
    event.preventDefault();
    const { selectionStart, selectionEnd } = event.currentTarget;
    setEditsLines(true);
    change(shown.slice(0, selectionStart ?? 0) + pasted + shown.slice(selectionEnd ?? 0));
  };
  return (
    <div className={styles.value}>
      {editsLines || text.includes('\n') ? (
        <Textarea
          mono
          rows={1}
          {...rest}
          data-hidden={isHidden}
          ref={putCaretAtEnd}
          autoFocus={editsLines}
          value={shown}
          onFocus={() => setEditsLines(true)}
          onChange={change}
        />
      ) : (
        <Input
          mono
          {...rest}
          type={isHidden ? 'password' : 'text'}
          value={shown}
          onPaste={pasteLines}
          onChange={change}
        />
      )}
      {isTypedSecret && (
        <IconButton
          small
          icon={revealed ? EyeOff : Eye}
          label={t(revealed ? 'serverSettings:hide' : 'serverSettings:reveal')}
          onClick={() => setRevealed(!revealed)}
        />
      )}
    </div>
  );
}
