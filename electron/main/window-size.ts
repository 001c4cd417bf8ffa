import { screen, type BrowserWindow } from 'electron';
import { z } from 'zod';
import { homeFile, type StoredFile } from '#core/storage/stored-file';
import { messageOf } from '#shared/errors';
import { DEFAULT_SIZE, MINIMUM_SIZE } from './create-window';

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
    const file = homeFile(home, 'window.json', schema);
    let size: Size | undefined;
    try {
      size = file.read();
    } catch (error) {
      warn(error);
    }
    return new WindowSize(file, size ?? { ...DEFAULT_SIZE, maximized: false });
  }

  /** Sizes `window` as the last one was, as far as the screen allows, and follows it until it closes. */
  restore(window: BrowserWindow): void {
    const room = screen.getPrimaryDisplay().workAreaSize;
    const fit = (side: 'width' | 'height'): number =>
      Math.max(MINIMUM_SIZE[side], Math.min(this.size[side], room[side]));
    window.setContentSize(fit('width'), fit('height'));
    window.center();
    if (this.size.maximized) window.maximize();
    window.on('close', () => this.remember(window));
  }

  remember(window: BrowserWindow): void {
    const { width, height } = window.isNormal() ? window.getContentBounds() : this.size;
    this.size = { width, height, maximized: window.isMaximized() };
    this.saved = this.file.write(this.size).catch(warn);
  }
}
