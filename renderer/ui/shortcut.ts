import { useEffect, useEffectEvent } from 'react';

const onMac = navigator.userAgent.includes('Macintosh');

export function shortcutLabel(key: string): string {
  return `${onMac ? '⌘' : 'Ctrl '}${key.toUpperCase()}`;
}

/** Runs on Ctrl+`key`, or Cmd+`key` on macOS, while the component is mounted. */
export function useShortcut(key: string, run: () => void): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const held = onMac ? event.metaKey : event.ctrlKey;
    if (!held || event.altKey || event.shiftKey || event.key.toLowerCase() !== key) return;
    event.preventDefault();
    run();
  });
  useEffect(() => {
    window.addEventListener('keydown', onKeyDown);
    return () => window.removeEventListener('keydown', onKeyDown);
  }, []);
}
