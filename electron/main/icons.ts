import { join } from 'node:path';
import { nativeImage, type NativeImage } from 'electron';

/** One of the images in build/icons/png. Electron picks up its `@2x` twin, and knows a `Template` by name. */
export function icon(name: string): NativeImage {
  return nativeImage.createFromPath(join(import.meta.dirname, '../icons', `${name}.png`));
}
