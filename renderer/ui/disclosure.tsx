import { ChevronRight } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import styles from './disclosure.module.css';

interface DisclosureProps {
  label: string;
  /** A sentence that the button follows on the same line. */
  lead?: ReactNode;
  children: ReactNode;
}

/** Detail that is one click away, and is not rendered until then. */
export function Disclosure({ label, lead, children }: DisclosureProps): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <div className={styles.disclosure}>
      <div>
        {lead && <span className={styles.lead}>{lead}</span>}
        <button className={styles.toggle} type="button" aria-expanded={open} onClick={() => setOpen(!open)}>
          <ChevronRight />
          {label}
        </button>
      </div>
      {open && children}
    </div>
  );
}
