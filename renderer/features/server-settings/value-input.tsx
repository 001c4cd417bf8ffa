import { Eye, EyeOff } from 'lucide-react';
import { useState, type ComponentProps, type ReactNode } from 'react';
import { useT } from '../../stores/language';
import { IconButton } from '../../ui/button';
import { Input } from '../../ui/field';
import styles from './form.module.css';
import { applyDottedEdit, dotted } from './masked-text';

interface ValueInputProps extends ComponentProps<typeof Input> {
  value: string;
  /** What is typed is hidden too, unless it is a `${NAME}`. */
  secret?: boolean;
}

/** A text from the config, with dots for each secret that the host keeps from the window. */
export function ValueInput({ value, secret, onChange, ...rest }: ValueInputProps): ReactNode {
  const t = useT();
  const [revealed, setRevealed] = useState(false);
  const shown = dotted(value);
  const isTypedSecret = secret && value !== '' && shown === value && !value.includes('${');
  return (
    <div className={styles.value}>
      <Input
        mono
        {...rest}
        type={isTypedSecret && !revealed ? 'password' : 'text'}
        value={shown}
        onChange={(edited) => onChange(applyDottedEdit(value, edited))}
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
