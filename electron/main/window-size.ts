import { join } from 'node:path';
import { screen, type BrowserWindow } from 'electron';
import { z } from 'zod';
import { StoredFile } from '#core/storage/stored-file';
import { messageOf } from '#shared/errors';

export const MINIMUM_SIZE = { width: 900, height: 600 };

const schema = z.object({ width: z.int(), height: z.int(), maximized: z.boolean() });
type Size = z.infer<typeof schema>;

/** The window opens all the same when its size cannot be read or saved. */
function warn(error: unknown): undefined {
  console.error(messageOf(error));
  return undefined;
}

/** The size of the window's content. Its place is not kept, because the screen it was on may be gone. */
export class WindowSize {
  saved: Promise<void> = Promise.resolve();

  private constructor(
    private readonly file: StoredFile<Size>,
    private size: Size,
  ) {}

  static open(home: string): WindowSize {
    const file = new StoredFile(join(home, 'window.json'), { version: 1, schema });
    let size: Size | undefined;
    try {
      size = file.read();
    } catch (error) {
      warn(error);
    }
    return new WindowSize(file, size ?? { width: 1200, height: 780, maximized: false });
  }

  forScreen(): Size {
    const room = screen.getPrimaryDisplay().workAreaSize;
    const fit = (side: 'width' | 'height'): number =>
      Math.max(MINIMUM_SIZE[side], Math.min(this.size[side], room[side]));
    return { ...this.size, width: fit('width'), height: fit('height') };
  }

  remember(window: BrowserWindow): void {
    const { width, height } = window.isNormal() ? window.getContentBounds() : this.size;
    this.size = { width, height, maximized: window.isMaximized() };
    this.saved = this.file.write(this.size).catch(warn);
  }
}
