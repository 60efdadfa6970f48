import { Maximize } from 'lucide-react';
import { useEffect, useRef, useState, type RefObject } from 'react';
import { Button } from '../../ui/controls';
import { Board } from './Board';
import type { ViewProjection } from './pointer';
import { useScene } from './scene';
import { SliceFrames, SliceSliders } from './Slices';
import { Space } from './space';
import { SpaceAxes } from './SpaceAxes';
import { useColouring, useDisplay, useShown } from './state';

/** Apart from the rest, since it alone changes with every frame. */
function Field({
  spaceRef,
  onMoved,
}: {
  spaceRef: RefObject<Space | null>;
  onMoved: (projection: ViewProjection) => void;
}) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const scene = useScene();
  const view = useShown((state) => state.view);
  const slicesShown = useDisplay((state) => state.slicesShown);
  const { palette, limit } = useColouring();
  useEffect(() => {
    if (!canvas.current) return undefined;
    const space = new Space(canvas.current, onMoved);
    spaceRef.current = space;
    return () => space.dispose();
  }, [spaceRef, onMoved]);
  useEffect(
    () => spaceRef.current?.show(scene, view, { palette, limit }, slicesShown),
    [spaceRef, scene, view, palette, limit, slicesShown],
  );
  return <canvas ref={canvas} />;
}

/** A view that can be orbited: the surface in 2D, and slices and volume in 3D. */
export function SpaceView() {
  const scene = useScene();
  const spaceRef = useRef<Space>(null);
  const [projection, setProjection] = useState<ViewProjection>();
  const guides = projection && (
    <>
      <SpaceAxes scene={scene} projection={projection} />
      {scene.dimensions === 3 && <SliceFrames scene={scene} projection={projection} />}
    </>
  );
  return (
    <div className="space-view">
      <Board label="Field" projection={projection} guides={guides}>
        <Field spaceRef={spaceRef} onMoved={setProjection} />
      </Board>
      <div className="space-tools" data-unexported>
        {scene.dimensions === 3 && <SliceSliders scene={scene} />}
        <Button icon={Maximize} label="Fit the view" onClick={() => spaceRef.current?.frameAll()} />
      </div>
    </div>
  );
}
