import npa from 'npm-package-arg';
import clean from 'semver/functions/clean.js';
import type { PackageRef } from '#shared/server';

// Whatever is not plainly a registry's package (a path, a URL, a repository) is never sent to OSV.

const PYTHON_REQUIREMENT = /^([A-Za-z0-9][\w.-]*) *(?:\[[^\]]*\] *)?([@=<>~!(;].*)?$/;
const PYTHON_VERSION = /^(?:@|\(?===?)v?(\d[\w.!+-]*)\)?(?:;.*)?$/;
const PYTHON_FILE = /\.(?:py|whl|zip|tar\.gz)$/i;

export interface RegistrySpec {
  name: string;
  /** A version, a range or a tag. It is `*` when none was written. */
  wanted: string;
  /** Set only if `wanted` is one version. */
  version: string | null;
  isAlias: boolean;
}

const isAlias = (read: npa.Result): read is npa.AliasResult => read.type === 'alias';

export const PUBLIC_PYPI = 'https://pypi.org';

/** Reads `name`, `@scope/name@1.2.3` or `alias@npm:name@1.2.3`, as npm does. */
export function registrySpec(specifier: string): RegistrySpec | undefined {
  try {
    const read = npa(specifier.trim());
    const { registry, name, type, fetchSpec } = isAlias(read) ? read.subSpec : read;
    if (!registry || !name || !fetchSpec || name.startsWith('-')) return undefined;
    const version = type === 'version' ? clean(fetchSpec, { loose: true }) : null;
    return { name, wanted: version ?? fetchSpec, version, isAlias: isAlias(read) };
  } catch {
    return undefined; // npm will refuse it too.
  }
}

export function npmPackage(specifier: string): PackageRef | undefined {
  const spec = registrySpec(specifier);
  return spec && { ecosystem: 'npm', name: spec.name, version: spec.version };
}

/** Reads `name[extra]==1.2.3`, uv's `name@1.2.3`, or any other requirement. */
export function pythonPackage(requirement: string): PackageRef | undefined {
  const [, name, rest = ''] = PYTHON_REQUIREMENT.exec(requirement.trim()) ?? [];
  const wanted = rest.replaceAll(' ', '');
  if (!name || PYTHON_FILE.test(name) || /^@(?:\.|.*[:/\\])/.test(wanted)) return undefined;
  return {
    ecosystem: 'PyPI',
    name: normalisePythonName(name),
    version: PYTHON_VERSION.exec(wanted)?.[1] ?? null,
  };
}

/** PyPI ignores case, and takes `-`, `_` and `.` for the same (PEP 503). */
export function normalisePythonName(name: string): string {
  return name.replace(/[-_.]+/g, '-').toLowerCase();
}
