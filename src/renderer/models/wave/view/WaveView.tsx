import { prettyUnit } from '../../../../core/format';
import { useDocument } from '../../../state/document';
import { ColourBar } from '../../../ui/ColourBar';
import { ticksIn, unitFor } from '../../../ui/numbers';
import { LineView } from './flat/LineView';
import { MapView } from './flat/MapView';
import { usePalette } from '../display/palette';
import { Readout } from './Readout';
import { useScene } from '../scene/scene';
import { SpaceView } from './space/SpaceView';
import { useColouring, useDisplay, useWatch } from '../display/state';
import { FIELDS, Toolbar } from './Toolbar';
import '../wave.css';

/** In 1D the colour bar belongs to the space-time picture, which always shows the pressure. */
function Scale({ dimensions }: { dimensions: number }) {
  const { palette, limit } = useColouring();
  const { signed, colourOf } = usePalette(palette.signed || dimensions === 1);
  const { unit, factor } = unitFor(limit, 'Pa');
  const range = [signed ? -limit / factor : 0, limit / factor] as const;
  return <ColourBar caption={prettyUnit(unit)} range={range} ticks={ticksIn(...range, 5)} colourOf={colourOf} />;
}

export function WaveView() {
  const { dimensions } = useScene();
  const generation = useDocument((state) => state.generation);
  const surface = useDisplay((state) => state.surface);
  const { field } = useWatch();
  const orbits = dimensions === 3 || surface;
  return (
    <div className="wave-view">
      <Toolbar dimensions={dimensions} />
      <div className="picture" data-subject={FIELDS[field]}>
        {orbits ? <SpaceView key={generation} /> : dimensions === 2 ? <MapView /> : <LineView />}
        <Scale dimensions={dimensions} />
      </div>
      <Readout orbits={orbits} />
    </div>
  );
}
