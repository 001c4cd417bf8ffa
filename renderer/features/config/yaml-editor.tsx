import { setDiagnostics } from '@codemirror/lint';
import { openSearchPanel } from '@codemirror/search';
import { Compartment, Transaction, type ChangeSpec, type Line, type Text } from '@codemirror/state';
import { EditorView } from '@codemirror/view';
import { useEffect, useEffectEvent, useLayoutEffect, useRef, type ReactNode } from 'react';
import type { Problem } from '#shared/config';
import { useT } from '../../stores/language';
import { useShortcut } from '../../ui/shortcut';
import styles from './config.module.css';
import { SETUP, wording } from './editor-setup';
import { sharedEnds } from './shared-ends';

const words = new Compartment();

const lineAt = (doc: Text, line: number): Line => doc.line(Math.max(1, Math.min(line, doc.lines)));

/** Only the stretch that differs, so that the cursor and the scroll position stay. */
function changeBetween(before: string, after: string): ChangeSpec {
  const { head, tail } = sharedEnds(before, after);
  return { from: head, to: before.length - tail, insert: after.slice(head, after.length - tail) };
}

interface YamlEditorProps {
  text: string;
  problems: Problem[];
  /** Each new object moves the cursor to its line. */
  target: { line?: number };
  onChange: (text: string) => void;
}

export function YamlEditor({ text, problems, target, onChange }: YamlEditorProps): ReactNode {
  const t = useT();
  const parent = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(null);
  const report = useEffectEvent(onChange);
  const firstText = useEffectEvent(() => text);

  useLayoutEffect(() => {
    const listener = EditorView.updateListener.of(({ transactions, state }) => {
      const isTyped = transactions.some((step) => step.docChanged && !step.annotation(Transaction.remote));
      if (isTyped) report(state.doc.toString());
    });
    const view = new EditorView({
      parent: parent.current ?? undefined,
      doc: firstText(),
      extensions: [SETUP, words.of([]), listener],
    });
    editor.current = view;
    return () => view.destroy();
  }, []);

  useLayoutEffect(() => {
    const shown = editor.current?.state.doc.toString() ?? text;
    if (shown === text) return;
    editor.current?.dispatch({
      changes: changeBetween(shown, text),
      annotations: [Transaction.remote.of(true), Transaction.addToHistory.of(false)],
    });
  }, [text]);

  useEffect(() => editor.current?.dispatch({ effects: words.reconfigure(wording(t)) }), [t]);

  useEffect(() => {
    const view = editor.current;
    if (!view) return;
    const marks = problems.map((problem) => {
      const { from, to, text: line } = lineAt(view.state.doc, problem.line);
      return {
        from: from + Math.max(0, line.search(/\S/)),
        to,
        severity: problem.severity,
        message: t(problem),
      };
    });
    view.dispatch(setDiagnostics(view.state, marks));
  }, [problems, t]);

  useEffect(() => {
    const view = editor.current;
    if (!view || target.line === undefined) return;
    const { to } = lineAt(view.state.doc, target.line);
    view.dispatch({ selection: { anchor: to }, effects: EditorView.scrollIntoView(to, { y: 'center' }) });
    view.focus();
  }, [target]);

  useShortcut('f', () => editor.current && openSearchPanel(editor.current));
  return <div ref={parent} className={styles.editor} />;
}
