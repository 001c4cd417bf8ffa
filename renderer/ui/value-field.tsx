import { useState, type ClipboardEvent, type ComponentProps, type ReactNode } from 'react';
import { useUnsavedInput } from './close-guard';
import { Input, Textarea } from './field';

interface ValueFieldProps extends Pick<
  ComponentProps<typeof Input>,
  'aria-label' | 'placeholder' | 'onChange'
> {
  value: string;
  /** Shows dots in place of the text. */
  hidden?: boolean;
}

function putCaretAtEnd(box: HTMLTextAreaElement | null): void {
  box?.setSelectionRange(box.value.length, box.value.length);
}

/** For a value that a program will get. It is one line until it has more: a plain input drops line breaks. */
export function ValueField({ value, hidden, onChange, ...rest }: ValueFieldProps): ReactNode {
  // Once the box is being edited as lines it stays so, to keep the caret.
  const [editsLines, setEditsLines] = useState(false);
  const [first] = useState(hidden ? '' : value);
  useUnsavedInput(value !== first);

  const pasteLines = (event: ClipboardEvent<HTMLInputElement>): void => {
    const pasted = event.clipboardData.getData('text').replaceAll('\r\n', '\n');
    if (!pasted.trim().includes('\n')) return;
    event.preventDefault();
    const { selectionStart, selectionEnd } = event.currentTarget;
    setEditsLines(true);
    onChange(value.slice(0, selectionStart ?? 0) + pasted + value.slice(selectionEnd ?? 0));
  };
  const common = { mono: true, autoComplete: 'off', value, onChange, ...rest };
  return editsLines || value.includes('\n') ? (
    <Textarea
      {...common}
      rows={1}
      data-hidden={hidden}
      ref={putCaretAtEnd}
      autoFocus={editsLines}
      onFocus={() => setEditsLines(true)}
    />
  ) : (
    <Input {...common} type={hidden ? 'password' : 'text'} onPaste={pasteLines} />
  );
}
