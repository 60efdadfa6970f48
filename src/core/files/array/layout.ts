/** What an experiment says of an array, and what a format's reader is asked for. */
import type { StoredArray } from '../binary/shape';
import type { FileFormat } from '../format';

export const RAW_TYPES = ['float32', 'float64', 'int16', 'uint8'] as const;
export type RawType = (typeof RAW_TYPES)[number];

/** The keys beside `file`, for formats that do not state these themselves. */
export interface ArrayLayout {
  shape?: number[];
  type?: RawType;
  fastest?: 'x' | 'y' | 'z';
  dataset?: string;
}

export interface ArrayRequest {
  layout: ArrayLayout;
  /** The shape to expect where the layout gives none. */
  gridShape: number[];
  /** A mask may have any shape, and holds labels or True and False. */
  isMask: boolean;
}

export type ArrayFormat = FileFormat<(bytes: Uint8Array, request: ArrayRequest) => StoredArray>;
