/** Films a picture that changes, at the pace of the clock. MediaRecorder will not do: on a busy machine it loses
 * frames, and may write a file with none. */
import { cssColour } from '../ui/theme';
import { contextOf, paint, type VectorPicture } from './picture/shapes';
import { webmOf, type Coded } from './webm';

const FRAMES_A_SECOND = 30;
const KEY_FRAME_MS = 2000;
const BITS_A_SECOND = 8e6;
/** The video is held in memory until it is saved: 120 MB at that rate. */
export const MOST_SECONDS = 120;
const MOST_WIDTH = 1920;
const MOST_WAITING = 8;

/** Until `signal` aborts or the time is up. The size is that of the first picture, and later ones are fitted into it. */
export async function recordVideo(
  pictureNow: () => VectorPicture,
  signal: AbortSignal,
  onStart: () => void,
): Promise<Blob> {
  const first = pictureNow();
  const scale = Math.min(devicePixelRatio, MOST_WIDTH / first.width);
  const [width, height] = [first.width, first.height].map((size) => 2 * Math.ceil((size * scale) / 2));
  const canvas = Object.assign(document.createElement('canvas'), { width, height });
  const context = contextOf(canvas, { alpha: false, willReadFrequently: true });
  const frames: Coded[] = [];
  let failure: Error | undefined;
  const encoder = new VideoEncoder({
    output(chunk) {
      const bytes = new Uint8Array(chunk.byteLength);
      chunk.copyTo(bytes);
      frames.push({ time: Math.round(chunk.timestamp / 1000), key: chunk.type === 'key', bytes });
    },
    error: (error) => (failure = error),
  });
  // On a busy machine VP9 encodes several times faster than VP8.
  encoder.configure({
    codec: 'vp09.00.41.08',
    width,
    height,
    bitrate: BITS_A_SECOND,
    framerate: FRAMES_A_SECOND,
    hardwareAcceleration: 'prefer-software',
  });

  let keyAt = -Infinity;
  const take = (time: number): void => {
    const picture = pictureNow();
    const fit = Math.min(scale, width / picture.width, height / picture.height);
    context.resetTransform();
    context.fillStyle = cssColour('stage');
    context.fillRect(0, 0, width, height);
    context.scale(fit, fit);
    paint(context, picture.shapes);
    // A frame made from the canvas itself may wait on the GPU, and stall the encoder.
    const frame = new VideoFrame(context.getImageData(0, 0, width, height).data, {
      format: 'RGBX',
      codedWidth: width,
      codedHeight: height,
      timestamp: 1000 * time,
      duration: 1e6 / FRAMES_A_SECOND,
    });
    if (time - keyAt >= KEY_FRAME_MS) keyAt = time;
    encoder.encode(frame, { keyFrame: keyAt === time });
    frame.close();
  };

  const frameMs = 1000 / FRAMES_A_SECOND;
  try {
    // The clock starts when the encoder is ready.
    await encoder.flush();
    onStart();
    const started = performance.now();
    let time = 0;
    while (!signal.aborted && time < 1000 * MOST_SECONDS) {
      // A slow encoder gets fewer frames, each at its true time.
      if (encoder.encodeQueueSize < MOST_WAITING) take(time);
      const spent = performance.now() - started - time;
      // The window keeps at least half of its time.
      await new Promise((resolve) => setTimeout(resolve, Math.max(frameMs - spent, spent)));
      time = Math.round(performance.now() - started);
    }
    take(time);
    await encoder.flush();
    return webmOf(frames, width, height, time + frameMs);
  } catch (error) {
    throw failure ? new Error(`The video could not be encoded: ${failure.message}`) : error;
  } finally {
    if (encoder.state !== 'closed') encoder.close();
  }
}
