import type { ReactNode } from 'react';
import icon from '../../build/icons/app.svg';

export function Logo({ size }: { size: number }): ReactNode {
  return <img src={icon} alt="" width={size} height={size} draggable={false} />;
}
