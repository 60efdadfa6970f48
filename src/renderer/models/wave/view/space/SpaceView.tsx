import { Maximize } from 'lucide-react';
import { useEffect, useRef, useState, type RefObject } from 'react';
import { Button } from '../../../../ui/controls';
import { SceneEditor } from '../editor/SceneEditor';
import type { ViewProjection } from '../editor/pointer';
import { useScene } from '../../scene/scene';
import { SliceFrames, SliceSliders } from './Slices';
import { SpaceRenderer } from './renderer';
import { SpaceAxes } from './SpaceAxes';
import { useColouring, useDisplay, useShownFrame } from '../../display/state';

/** This is a component of its own, so that it alone renders again with every frame. */
function Field({
  spaceRef,
  onMoved,
}: {
  spaceRef: RefObject<SpaceRenderer | null>;
  onMoved: (projection: ViewProjection) => void;
}) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const scene = useScene();
  const view = useShownFrame((state) => state.view);
  const slicesShown = useDisplay((state) => state.slicesShown);
  const { palette, limit } = useColouring();
  useEffect(() => {
    if (!canvas.current) return undefined;
    const space = new SpaceRenderer(canvas.current, onMoved);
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
  const spaceRef = useRef<SpaceRenderer>(null);
  const [projection, setProjection] = useState<ViewProjection>();
  const guides = projection && (
    <>
      <SpaceAxes scene={scene} projection={projection} />
      {scene.dimensions === 3 && <SliceFrames scene={scene} projection={projection} />}
    </>
  );
  return (
    <div className="space-view">
      <SceneEditor label="Field" projection={projection} guides={guides}>
        <Field spaceRef={spaceRef} onMoved={setProjection} />
      </SceneEditor>
      <div className="space-tools" data-unexported>
        {scene.dimensions === 3 && <SliceSliders scene={scene} />}
        <Button icon={Maximize} label="Fit the view" onClick={() => spaceRef.current?.frameAll()} />
      </div>
    </div>
  );
}
