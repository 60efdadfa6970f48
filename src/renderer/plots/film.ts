/** Films a picture that changes, at the pace of the clock. */
import { cssColour } from '../ui/theme';
import { contextOf, paint, type Picture } from './picture/shapes';

const FRAME_MS = 1000 / 30;
const BITS_A_SECOND = 8e6;
/** The video is held in memory until it is saved: 120 MB at that rate. */
export const MOST_SECONDS = 120;
const MOST_WIDTH = 1920;
/** VP8 is the cheaper to encode beside a running simulation. */
const TYPE = 'video/webm;codecs=vp8';

/** Until `signal` aborts or the time is up. The size is that of the first picture, and later ones are fitted into it. */
export function film(pictureNow: () => Picture, signal: AbortSignal): Promise<Blob> {
  const first = pictureNow();
  const scale = Math.min(devicePixelRatio, MOST_WIDTH / first.width);
  const canvas = document.createElement('canvas');
  [canvas.width, canvas.height] = [first.width, first.height].map((size) => 2 * Math.ceil((size * scale) / 2));
  const context = contextOf(canvas, { alpha: false });
  const stream = canvas.captureStream();
  const recorder = new MediaRecorder(stream, { mimeType: TYPE, videoBitsPerSecond: BITS_A_SECOND });

  const draw = (): void => {
    const { width, height, shapes } = pictureNow();
    const fit = Math.min(scale, canvas.width / width, canvas.height / height);
    context.resetTransform();
    context.fillStyle = cssColour('stage');
    context.fillRect(0, 0, canvas.width, canvas.height);
    context.scale(fit, fit);
    paint(context, shapes);
  };

  return new Promise((resolve, reject) => {
    const timer = setInterval(draw, FRAME_MS);
    const limit = setTimeout(() => recorder.stop(), 1000 * MOST_SECONDS);
    signal.addEventListener('abort', () => recorder.stop());
    recorder.addEventListener('error', ({ message }) => reject(new Error(`The video stopped: ${message}`)));
    recorder.addEventListener('stop', () => {
      clearInterval(timer);
      clearTimeout(limit);
      for (const track of stream.getTracks()) track.stop();
    });
    recorder.addEventListener('dataavailable', ({ data }) => resolve(data));
    // Only a recording that is taken in one piece gets a duration and an index for seeking.
    recorder.start();
    draw();
  });
}
