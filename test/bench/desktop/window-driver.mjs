// Works a window over Chromium's debugging pipe. Playwright would add its own start-up to both apps' times,
// and so flatter their ratio.
import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';

const POLL_MS = 10;

/** Asks again until `probe` answers something. */
export async function until(probe, what) {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await sleep(POLL_MS)) {
    const answer = await probe();
    if (answer) return answer;
  }
  throw new Error(`Waited a minute for ${what}.`);
}

function devTools({ stdio: [, , , commands, replies] }) {
  const answers = new EventEmitter();
  let lastId = 0;
  let rest = '';
  replies.setEncoding('utf8').on('data', (text) => {
    const messages = (rest + text).split('\0');
    rest = messages.pop();
    for (const { id, result } of messages.map((message) => JSON.parse(message)))
      answers.emit(`${id}`, result);
  });
  return async (method, params, sessionId) => {
    commands.write(`${JSON.stringify({ id: ++lastId, method, params, sessionId })}\0`);
    const [result] = await once(answers, `${lastId}`, { signal: AbortSignal.timeout(60_000) });
    return result;
  };
}

/** The window of `child`, which was started with `--remote-debugging-pipe`. */
export async function windowOf(child) {
  const send = devTools(child);
  const page = async () => (await send('Target.getTargets')).targetInfos.find(({ type }) => type === 'page');
  const { targetId } = await until(page, 'a window');
  const { sessionId } = await send('Target.attachToTarget', { targetId, flatten: true });
  const evaluate = async (expression) =>
    (await send('Runtime.evaluate', { expression, returnByValue: true }, sessionId))?.result.value;

  return {
    /** Clicks an element with the mouse as soon as it is there. Resolves when the click has made it go away. */
    async clickAway(selector) {
      const box = `document.querySelector(${JSON.stringify(selector)})?.getBoundingClientRect().toJSON()`;
      let place = await until(() => evaluate(box), selector);
      // A page that has not been painted yet drops its input.
      await until(async () => {
        const point = { x: place.x + place.width / 2, y: place.y + place.height / 2 };
        for (const type of ['mousePressed', 'mouseReleased'])
          await send(
            'Input.dispatchMouseEvent',
            { type, ...point, button: 'left', clickCount: 1 },
            sessionId,
          );
        place = await evaluate(box);
        return !place;
      }, 'the click to take effect');
    },
    async close() {
      await send('Target.closeTarget', { targetId });
      await until(async () => !(await page()), 'the window to close');
    },
  };
}
