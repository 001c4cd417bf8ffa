import { Eye, EyeOff } from 'lucide-react';
import { useState, type ComponentProps, type ReactNode } from 'react';
import { useT } from '../../stores/language';
import { IconButton } from '../../ui/button';
import { ValueField } from '../../ui/value-field';
import styles from './form.module.css';
import { applyDottedEdit, dotted } from './masked-text';

interface ValueInputProps extends Omit<ComponentProps<typeof ValueField>, 'hidden'> {
  /** What is typed is hidden too, unless it is a `${NAME}`. */
  secret?: boolean;
}

/** A text from the config, with dots for each secret that the host keeps from the window. */
export function ValueInput({ value, secret, onChange, ...rest }: ValueInputProps): ReactNode {
  const t = useT();
  const [revealed, setRevealed] = useState(false);
  const text = value.replaceAll('\r\n', '\n');
  const shown = dotted(text);
  const isTypedSecret = secret && text !== '' && shown === text && !text.includes('${');
  return (
    <div className={styles.value}>
      <ValueField
        {...rest}
        hidden={isTypedSecret && !revealed}
        value={shown}
        onChange={(edited) => onChange(applyDottedEdit(text, edited))}
      />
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
