import type { PackageRef } from '#shared/server';

// Whatever is not plainly a registry's package (a path, a URL, a repository) is never sent to OSV.

const NPM_SPECIFIER = /^((?:@[\w.~-]+\/)?\w[\w.~-]*)(?:@(.*))?$/;
const NPM_VERSION = /^=?v?(\d+\.\d+\.\d+(?:-[\w.-]+)?)(?:\+[\w.-]+)?$/;
const NPM_FILE = /\.(?:tgz|tar|tar\.gz)$/i;

const PYTHON_REQUIREMENT = /^([A-Za-z0-9][\w.-]*) *(?:\[[^\]]*\] *)?([@=<>~!(;].*)?$/;
const PYTHON_VERSION = /^(?:@|\(?===?)v?(\d[\w.!+-]*)\)?(?:;.*)?$/;
const PYTHON_FILE = /\.(?:py|whl|zip|tar\.gz)$/i;

/** Reads `name`, `@scope/name@1.2.3` or `alias@npm:name@1.2.3`. A tag or a range is not a version. */
export function npmPackage(specifier: string): PackageRef | undefined {
  const target = specifier.trim().replace(/^(?:@?[^@]+@)?npm:/, '');
  const [, name, wanted = ''] = NPM_SPECIFIER.exec(target) ?? [];
  if (!name || NPM_FILE.test(target) || /^\.|[:/\\]/.test(wanted)) return undefined;
  return { ecosystem: 'npm', name, version: NPM_VERSION.exec(wanted)?.[1] ?? null };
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
