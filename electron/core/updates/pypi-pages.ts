import { z } from 'zod';
import type { Release } from './releases';

const JsonApi = z.object({
  releases: z.record(
    z.string(),
    z
      .array(z.object({ upload_time_iso_8601: z.string().catch(''), yanked: z.boolean().catch(false) }))
      .catch([]),
  ),
});

/** In this form, a reason stands for `true`. */
const SimpleJson = z.object({
  files: z.array(
    z.object({
      filename: z.string(),
      'upload-time': z.string().catch(''),
      yanked: z.coerce.boolean().catch(false),
    }),
  ),
});

const LINK = /<a\s((?:"[^"]*"|[^"<>])*)>([^<]*)/gi;
const VERSION_IN_NAME = /^[^-]+-([^-]+)-.*\.whl$|-(\d[^-]*)\.(?:tar\.gz|zip)$/;

function releaseOf(version: string, time: string, isWithdrawn: boolean): Release {
  return { version, publishedAt: Date.parse(time) || null, isWithdrawn };
}

function fileNamed(filename: string, time: string, isWithdrawn: boolean): Release[] {
  const [, ofWheel, version = ofWheel] = VERSION_IN_NAME.exec(filename.trim()) ?? [];
  return version === undefined ? [] : [releaseOf(version, time, isWithdrawn)];
}

/** One for each file. */
function filesIn(text: string): Release[] | undefined {
  if (!text.trimStart().startsWith('{')) {
    const files = [...text.matchAll(LINK)].flatMap(([, attributes = '', filename = '']) =>
      fileNamed(filename, '', /\bdata-yanked\b/.test(attributes)),
    );
    // Any other web page has no such links.
    return files.length > 0 ? files : undefined;
  }
  const json: unknown = JSON.parse(text);
  const project = JsonApi.safeParse(json).data;
  if (project)
    return Object.entries(project.releases).flatMap(([version, files]) =>
      files.map((file) => releaseOf(version, file.upload_time_iso_8601, file.yanked)),
    );
  return SimpleJson.safeParse(json).data?.files.flatMap((file) =>
    fileNamed(file.filename, file['upload-time'], file.yanked),
  );
}

/** Reads a package's page of PyPI's JSON API, or of the simple API as JSON or HTML. `null` for any other text. */
export function readProjectPage(text: string): Release[] | null {
  let files: Release[] | undefined;
  try {
    files = filesIn(text);
  } catch {
    return null;
  }
  if (!files) return null;
  const releases = new Map<string, Release>();
  for (const file of files) {
    const first = releases.get(file.version) ?? file;
    releases.set(file.version, { ...first, isWithdrawn: first.isWithdrawn && file.isWithdrawn });
  }
  return [...releases.values()];
}
