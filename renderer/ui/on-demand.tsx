import { useEffect, useState, type ComponentType, type ReactNode } from 'react';

/**
 * A component whose code is loaded when it is first shown. React's `lazy` would do, but once it has had to
 * wait it holds the content back for 300 ms, and a file on disk takes a tenth of that.
 */
export function onDemand<Props extends object>(
  load: () => Promise<{ default: ComponentType<Props> }>,
): ComponentType<Props> {
  let loaded: { default: ComponentType<Props> } | undefined;

  return function OnDemand(props: Props): ReactNode {
    const [code, setCode] = useState(loaded);
    const [failed, setFailed] = useState<{ error: unknown }>();
    useEffect(() => {
      load().then(
        (module) => setCode((loaded ??= module)),
        (error: unknown) => setFailed({ error }),
      );
    }, []);
    if (failed) throw failed.error;
    return code && <code.default {...props} />;
  };
}
