import { ChevronRight } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import styles from './disclosure.module.css';

/** Detail that is one click away, and is not rendered until then. */
export function Disclosure({ label, children }: { label: string; children: ReactNode }): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <div className={styles.disclosure}>
      <button type="button" aria-expanded={open} onClick={() => setOpen(!open)}>
        <ChevronRight />
        {label}
      </button>
      {open && children}
    </div>
  );
}
