import { defaultKeymap, history, historyKeymap, indentWithTab } from '@codemirror/commands';
import { yaml } from '@codemirror/lang-yaml';
import { bracketMatching, HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { lintGutter } from '@codemirror/lint';
import { search, searchKeymap } from '@codemirror/search';
import { EditorState, type Extension } from '@codemirror/state';
import {
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  placeholder,
} from '@codemirror/view';
import { tags } from '@lezer/highlight';
import type { Translate } from '../../stores/language';

const colours = HighlightStyle.define([
  { tag: tags.propertyName, color: 'var(--accent)' },
  { tag: tags.string, color: 'var(--success)' },
  { tag: [tags.labelName, tags.typeName], color: 'var(--warning)' },
  { tag: tags.comment, color: 'var(--text-muted)', fontStyle: 'italic' },
  { tag: [tags.punctuation, tags.meta], color: 'var(--text-muted)' },
]);

/** In the window's own colours, so that one theme serves light and dark. */
const theme = EditorView.theme({
  '&': { height: '100%', fontSize: 'var(--text-sm)' },
  '&.cm-focused': { outline: 'none' },
  '.cm-scroller': { fontFamily: 'var(--font-mono)', lineHeight: '20px' },
  '.cm-content': { padding: '8px 0', caretColor: 'var(--text)' },
  '.cm-gutters': { border: 'none', background: 'var(--surface)', color: 'var(--text-muted)' },
  '.cm-gutter-lint': { paddingLeft: '6px' },
  '.cm-lint-marker': { content: 'normal', width: '10px', height: '10px', marginTop: '3px' },
  '.cm-lint-marker-error': { borderRadius: '50%', background: 'var(--danger)' },
  '.cm-lint-marker-warning': { clipPath: 'polygon(50% 0, 100% 100%, 0 100%)', background: 'var(--warning)' },
  '.cm-lint-marker-info': { background: 'var(--text-muted)' },
  '.cm-activeLine, .cm-activeLineGutter': { background: 'color-mix(in srgb, var(--text) 4%, transparent)' },
  '.cm-placeholder': { color: 'var(--text-muted)' },
  '.cm-specialChar': { color: 'var(--danger)' },
  '.cm-searchMatch': { background: 'var(--warning-tint)', outline: '1px solid var(--warning)' },
  '.cm-tooltip': {
    maxWidth: '480px',
    overflow: 'hidden',
    border: 'none',
    borderRadius: 'var(--radius)',
    background: 'var(--raised)',
    boxShadow: 'var(--shadow-overlay)',
  },
  '.cm-panels': { zIndex: '1', background: 'var(--sunken)', color: 'var(--text)' },
  '.cm-panels-top': { borderBottom: '1px solid var(--border)' },
  '.cm-panel.cm-search': {
    padding: '6px 40px 6px var(--gutter)',
    '& label': {
      display: 'inline-flex',
      alignItems: 'center',
      gap: '2px',
      fontSize: 'inherit',
      verticalAlign: 'middle',
    },
    '& [type=checkbox]': { accentColor: 'var(--accent-solid)' },
    '& [name=close]': { top: '8px', right: '12px', width: '24px', fontSize: '16px', textAlign: 'center' },
  },
  '.cm-textfield, .cm-button, .cm-button:active': {
    height: '24px',
    border: '1px solid var(--border-strong)',
    borderRadius: 'var(--radius)',
    background: 'var(--surface)',
    fontSize: 'inherit',
  },
});

export const SETUP: Extension = [
  EditorState.lineSeparator.of('\n'),
  EditorView.clipboardInputFilter.of((text) => text.replace(/\r\n?/g, '\n')),
  EditorView.lineWrapping,
  lintGutter(),
  lineNumbers(),
  highlightActiveLine(),
  highlightActiveLineGutter(),
  highlightSpecialChars(),
  history(),
  bracketMatching(),
  search({ top: true }),
  yaml(),
  syntaxHighlighting(colours),
  keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, indentWithTab]),
  theme,
];

/** The editor's own words, which it looks up by their English. */
export function wording(t: Translate): Extension {
  return [
    EditorView.contentAttributes.of({ 'aria-label': t('configPage:editor'), tabindex: '0' }),
    placeholder(t('configPage:placeholder')),
    EditorState.phrases.of({
      Find: t('configPage:find.find'),
      Replace: t('configPage:find.replaceWith'),
      next: t('configPage:find.next'),
      previous: t('configPage:find.previous'),
      all: t('common:all'),
      'match case': t('configPage:find.matchCase'),
      regexp: t('configPage:find.regexp'),
      'by word': t('configPage:find.byWord'),
      replace: t('configPage:find.replace'),
      'replace all': t('configPage:find.replaceAll'),
      close: t('common:close'),
      'Go to line': t('configPage:find.goToLine'),
      go: t('configPage:find.go'),
    }),
  ];
}
