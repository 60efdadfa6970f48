import { useLayoutEffect, useRef } from 'react';
import { shareOf } from '../../../plots/zoom';
import { percent } from '../../../ui/numbers';
import type { ChartAxis } from './Chart';
import { colourPixels, type Colouring } from '../display/palette';

/** Evenly spaced values along one of a chart's axes. */
export interface Samples {
  extent: ChartAxis;
  first: number;
  step: number;
  count: number;
}

interface RasterProps extends Colouring {
  x: Samples;
  y: Samples;
  values: Float32Array;
  shades: Uint8Array;
  /** Whether y runs fastest through the values. */
  byColumn?: boolean;
}

/** Where the samples start and how far they reach, as fractions of the axis. Each lies in the middle of its pixel. */
const placeOf = ({ extent, first, step, count }: Samples): [number, number] => [
  shareOf(extent, first - step / 2),
  (count * step) / (extent.to - extent.from),
];

/** Draws values as colours, stretched over a chart's area. */
export function Raster({ x, y, values, shades, byColumn, palette, limit }: RasterProps) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const image = useRef<ImageData>(null);
  const [width, height] = byColumn ? [y.count, x.count] : [x.count, y.count];
  useLayoutEffect(() => {
    if (image.current?.width !== width || image.current.height !== height) image.current = new ImageData(width, height);
    colourPixels(values, shades, { palette, limit }, image.current.data.buffer);
    // The canvas is kept off the GPU, from which a video would have to read each frame back.
    canvas.current?.getContext('2d', { alpha: false, willReadFrequently: true })?.putImageData(image.current, 0, 0);
  }, [values, shades, palette, limit, width, height]);

  const [left, across] = placeOf(x);
  const [top, down] = placeOf(y);
  return (
    <div className="raster">
      <div style={{ left: percent(left), top: percent(top), width: percent(across), height: percent(down) }}>
        <canvas ref={canvas} className={byColumn ? 'turned' : undefined} width={width} height={height} />
      </div>
    </div>
  );
}
