/**
 * Records a changing picture as WebM (VP9), in real time, through WebCodecs. MediaRecorder loses frames on a busy
 * machine, and may write a file with none. This module is large once bundled, so import it on first use.
 */
import { BufferTarget, Output, Quality, VideoSample, VideoSampleSource, WebMOutputFormat } from 'mediabunny';
import { present } from '../../core/assert';
import { messageOf } from '../../core/problem';
import { cssColour } from '../ui/theme';
import { contextOf, paint, type VectorPicture } from './picture/shapes';

const FRAME_MS = 1000 / 30;
const BITS_A_SECOND = 8e6;
const MOST_WIDTH = 1920;

interface VideoRequest {
  /** The first picture sets the size of the video, and later ones are fitted into it. */
  picture: () => VectorPicture;
  mostSeconds: number;
  /** Aborting it ends the video. */
  stop: AbortSignal;
  /** Called when the encoder has taken the first frame, and the video's clock starts. */
  onStart: () => void;
}

export async function recordVideo({ picture, mostSeconds, stop, onStart }: VideoRequest): Promise<Uint8Array> {
  const first = picture();
  const scale = Math.min(devicePixelRatio, MOST_WIDTH / first.width);
  const [width, height] = [first.width, first.height].map((size) => 2 * Math.ceil((size * scale) / 2));
  const canvas = Object.assign(document.createElement('canvas'), { width, height });
  const context = contextOf(canvas, { alpha: false, willReadFrequently: true });
  const output = new Output({ format: new WebMOutputFormat(), target: new BufferTarget() });
  // On a busy machine VP9 encodes several times faster than VP8.
  const track = new VideoSampleSource({
    codec: 'vp9',
    quality: new Quality({ bitrate: BITS_A_SECOND }),
    hardwareAcceleration: 'prefer-software',
  });
  output.addVideoTrack(track);

  /** Encodes the picture as it is now, and returns the ms that painting it took. */
  const addFrame = async (ms: number): Promise<number> => {
    const begun = performance.now();
    const now = picture();
    const fit = Math.min(scale, width / now.width, height / now.height);
    context.resetTransform();
    context.fillStyle = cssColour('stage');
    context.fillRect(0, 0, width, height);
    context.scale(fit, fit);
    paint(context, now.shapes);
    // A frame made from the canvas itself may wait on the GPU, and stall the encoder.
    const sample = new VideoSample(context.getImageData(0, 0, width, height).data, {
      format: 'RGBX',
      codedWidth: width,
      codedHeight: height,
      timestamp: ms / 1000,
      duration: FRAME_MS / 1000,
    });
    const painting = performance.now() - begun;
    // This waits while the encoder's queue is full, so a slow encoder gets fewer frames, each at its true time.
    await track.add(sample).finally(() => sample.close());
    return painting;
  };

  try {
    await output.start();
    let painting = await addFrame(0);
    onStart();
    const started = performance.now();
    for (let ms = 0, last = false; !last; painting = await addFrame(ms)) {
      // Pausing for as long as the painting took leaves the window at least half of its time.
      await new Promise((resolve) => setTimeout(resolve, Math.max(FRAME_MS - painting, painting)));
      ms = Math.round(performance.now() - started);
      last = stop.aborted || ms >= 1000 * mostSeconds;
    }
    await output.finalize();
  } catch (error) {
    await output.cancel();
    throw new Error(`The video could not be encoded: ${messageOf(error)}`, { cause: error });
  }
  return new Uint8Array(present(output.target.buffer, 'the finished video'));
}
