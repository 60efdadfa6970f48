/** Saves the live view as a picture or a video. */
import { Camera, Square } from 'lucide-react';
import { useEffect, useState, type RefObject } from 'react';
import { present } from '../../core/assert';
import { clockOf, presentationOf } from '../presentation';
import { documentStem, useDocument } from '../state/document';
import { useFeed } from '../state/live';
import { notifyOnError } from '../state/notices';
import { Button } from '../ui/controls';
import { Menu } from '../plots/Menu';
import { withHeading } from '../plots/picture/heading';
import { pictureOfPage } from '../plots/picture/page';
import { pngOf, type VectorPicture } from '../plots/picture/shapes';
import { saveFile, fileStemFor } from '../plots/saving';

/** A video is held in memory until it is saved, and this many seconds of it take up to 120 MB. */
const MOST_SECONDS = 120;

/** A view marks the part to export with `data-subject`, which says what it shows. */
function pictureOf(view: HTMLElement): VectorPicture {
  const part = view.querySelector<HTMLElement>('[data-subject]') ?? view;
  const { single } = useDocument.getState();
  const { frame } = useFeed.getState();
  const title = [documentStem(), part.dataset.subject];
  if (frame) {
    const { time, unit } = clockOf(presentationOf(single.experiment), frame);
    title.push(`${time} ${unit}`);
  }
  return withHeading(pictureOfPage(part), { title: title.filter(Boolean).join(' · '), legend: [] });
}

function Stop({ onStop }: { onStop: () => void }) {
  const [seconds, setSeconds] = useState(0);
  const [stopped, setStopped] = useState(false);
  useEffect(() => {
    const started = performance.now();
    const timer = setInterval(() => setSeconds(Math.floor((performance.now() - started) / 1000)), 250);
    return () => clearInterval(timer);
  }, []);
  if (stopped) return <Button disabled>Finishing the video…</Button>;
  const stop = (): void => {
    setStopped(true);
    onStop();
  };
  return (
    <Button className="recording" icon={Square} label="Stop the video" autoFocus onClick={stop}>
      Stop · {Math.floor(seconds / 60)}:{String(seconds % 60).padStart(2, '0')}
    </Button>
  );
}

export function Capture({ viewRef }: { viewRef: RefObject<HTMLElement | null> }) {
  const [recording, setRecording] = useState<AbortController>();
  /**
   * A video is kept until it is saved or another is made, so that a cancelled dialog or a full disk does not lose it.
   */
  const [unsaved, setUnsaved] = useState<Uint8Array>();
  const picture = (): VectorPicture => pictureOf(present(viewRef.current, 'the view'));
  const saveVideo = async (video: Uint8Array): Promise<void> => {
    setUnsaved(video);
    if (await saveFile(fileStemFor('view'), 'webm', video)) setUnsaved(undefined);
  };
  const record = async (): Promise<void> => {
    const { recordVideo } = await import('../plots/video');
    const stop = new AbortController();
    const video = recordVideo({
      picture,
      mostSeconds: MOST_SECONDS,
      stop: stop.signal,
      onStart: () => setRecording(stop),
    });
    await saveVideo(await video.finally(() => setRecording(undefined)));
  };
  if (recording) return <Stop onStop={() => recording.abort()} />;
  const items = [
    { name: 'Save as PNG…', run: async () => saveFile(fileStemFor('view'), 'png', await pngOf(picture())) },
    { name: 'Record a video', remark: `WebM, until you stop it or for ${MOST_SECONDS / 60} minutes`, run: record },
  ];
  return (
    <>
      {unsaved && <Button onClick={() => notifyOnError(saveVideo(unsaved))}>Save the video…</Button>}
      <Menu label="Export the view" icon={Camera} items={items} />
    </>
  );
}
