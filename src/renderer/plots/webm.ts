/** Wraps VP9 frames as a WebM file, with a duration and an index for seeking. */

export interface Coded {
  /** In whole ms. */
  time: number;
  /** It needs no earlier frame. The first is one, and none lies more than 32 s after the last such. */
  key: boolean;
  bytes: Uint8Array<ArrayBuffer>;
}

type Parts = Uint8Array<ArrayBuffer>[];

const sizeOf = (parts: Parts): number => parts.reduce((sum, { length }) => sum + length, 0);
const bigEndian = (value: number, count: number) =>
  Uint8Array.from({ length: count }, (_, i) => Math.floor(value / 256 ** (count - 1 - i)) % 256);

/** An EBML element. Sizes and numbers have a fixed width, so that no place depends on its own value. */
function element(id: number, ...contents: Parts[]): Parts {
  const parts = contents.flat();
  return [bigEndian(id, Math.ceil(Math.log2(id) / 8)), bigEndian(2 ** 35 + sizeOf(parts), 5), ...parts];
}
const whole = (id: number, value: number): Parts => element(id, [bigEndian(value, 4)]);
const text = (id: number, value: string): Parts => element(id, [new TextEncoder().encode(value)]);
function float(id: number, value: number): Parts {
  const bytes = new Uint8Array(8);
  new DataView(bytes.buffer).setFloat64(0, value);
  return element(id, [bytes]);
}

const ID = {
  ...{ ebml: 0x1a45dfa3, docType: 0x4282, docTypeVersion: 0x4287, docTypeReadVersion: 0x4285, segment: 0x18538067 },
  ...{ info: 0x1549a966, timestampScale: 0x2ad7b1, duration: 0x4489, muxingApp: 0x4d80, writingApp: 0x5741 },
  ...{ tracks: 0x1654ae6b, trackEntry: 0xae, trackNumber: 0xd7, trackUid: 0x73c5, trackType: 0x83, codec: 0x86 },
  ...{ video: 0xe0, pixelWidth: 0xb0, pixelHeight: 0xba, cluster: 0x1f43b675, timestamp: 0xe7, simpleBlock: 0xa3 },
  ...{ cues: 0x1c53bb6b, cuePoint: 0xbb, cueTime: 0xb3, cuePositions: 0xb7, cueTrack: 0xf7, cueCluster: 0xf1 },
};
const [TRACK, VIDEO_TRACK, KEY_FRAME] = [1, 1, 0x80];

export function webmOf(frames: Coded[], width: number, height: number, ms: number): Blob {
  const groups: Coded[][] = [];
  for (const frame of frames) {
    if (frame.key) groups.push([]);
    groups[groups.length - 1].push(frame);
  }
  const clusters = groups.map((group) => {
    const start = group[0].time;
    const blocks = group.map(({ time, key, bytes }) =>
      element(ID.simpleBlock, [Uint8Array.of(0x80 + TRACK, ...bigEndian(time - start, 2), key ? KEY_FRAME : 0), bytes]),
    );
    return element(ID.cluster, whole(ID.timestamp, start), ...blocks);
  });

  const apps = [ID.muxingApp, ID.writingApp].map((id) => text(id, 'Spikewave'));
  const info = element(ID.info, whole(ID.timestampScale, 1e6), float(ID.duration, ms), ...apps);
  const track = element(
    ID.trackEntry,
    whole(ID.trackNumber, TRACK),
    whole(ID.trackUid, TRACK),
    whole(ID.trackType, VIDEO_TRACK),
    text(ID.codec, 'V_VP9'),
    element(ID.video, whole(ID.pixelWidth, width), whole(ID.pixelHeight, height)),
  );
  const head = [...info, ...element(ID.tracks, track)];
  const cuesFrom = (first: number): Parts => {
    let place = first;
    const points = clusters.map((cluster, i) => {
      const position = element(ID.cuePositions, whole(ID.cueTrack, TRACK), whole(ID.cueCluster, place));
      place += sizeOf(cluster);
      return element(ID.cuePoint, whole(ID.cueTime, groups[i][0].time), position);
    });
    return element(ID.cues, ...points);
  };
  const cues = cuesFrom(sizeOf(head) + sizeOf(cuesFrom(0)));
  const kind = element(ID.ebml, text(ID.docType, 'webm'), whole(ID.docTypeVersion, 2), whole(ID.docTypeReadVersion, 2));
  return new Blob([...kind, ...element(ID.segment, head, cues, ...clusters)]);
}
