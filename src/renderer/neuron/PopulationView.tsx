import { Maximize } from 'lucide-react';
import { useEffect, useRef, useState, type PointerEvent } from 'react';
import { formatCount } from '../../core/format';
import { ColourBar } from '../ui/ColourBar';
import { Button, Select } from '../ui/controls';
import type { Spot } from '../ui/stage';
import { colourOf, PopulationScene, rangeOf, type CellRef } from './scene';
import { onFrames, useFrame, useWatched, watch } from './watched';
import './neuron.css';

/** A press that moves further than this is an orbit, not a click. */
const CLICK_PIXELS = 4;

function place(element: Element | null | undefined, spot: Spot | undefined): void {
  if (!(element instanceof HTMLElement)) return;
  element.style.visibility = spot ? 'visible' : 'hidden';
  if (spot) element.style.translate = `${spot.x}px ${spot.y}px`;
}

export function PopulationView() {
  const canvas = useRef<HTMLCanvasElement>(null);
  const marker = useRef<HTMLDivElement>(null);
  const labels = useRef<HTMLDivElement>(null);
  const scene = useRef<PopulationScene>(null);
  const probed = useRef<CellRef>(null);
  const pressed = useRef<Spot>(null);
  const [chosen, setChosen] = useState('v');
  const { population, cell, populations, variables } = useWatched();
  const stride = useFrame((frame) => frame?.view.populations[0].stride ?? 1);
  const gates = variables.filter(({ kind }) => kind === 'gate').map(({ name }) => name);
  const variable = gates.includes(chosen) ? chosen : 'v';

  useEffect(() => {
    if (!canvas.current) return undefined;
    const created = new PopulationScene(canvas.current, () => {
      place(marker.current, probed.current ? created.spotOf(probed.current) : undefined);
      Array.from(labels.current?.children ?? []).forEach((label, i) => place(label, created.labelSpot(i)));
    });
    scene.current = created;
    return () => created.dispose();
  }, []);
  useEffect(() => onFrames(({ view }) => scene.current?.show(view.populations, variable)), [variable]);
  useEffect(() => {
    probed.current = { population, cell };
    scene.current?.redraw();
  }, [population, cell]);

  const spotOf = ({ nativeEvent }: PointerEvent): Spot => ({ x: nativeEvent.offsetX, y: nativeEvent.offsetY });
  const release = (event: PointerEvent): void => {
    const [from, to] = [pressed.current, spotOf(event)];
    const picked =
      from && event.button === 0 && Math.hypot(to.x - from.x, to.y - from.y) <= CLICK_PIXELS && scene.current?.pick(to);
    if (picked) watch({ population: picked.population, cell: picked.cell });
  };

  return (
    <div className="population-view">
      <canvas
        ref={canvas}
        aria-label="Population"
        onPointerDown={(event) => (pressed.current = spotOf(event))}
        onPointerUp={release}
      />
      <div ref={labels}>
        {populations.length > 1 &&
          populations.map((name) => (
            <div key={name} className="pin name">
              <span>{name}</span>
            </div>
          ))}
      </div>
      <div ref={marker} className="pin marker">
        <span>cell {cell}</span>
      </div>
      <div className="view-tools">
        <Select
          label="Colour by"
          value={variable}
          options={[['v', 'Voltage'], ...gates.map((name) => [name, `Gate ${name}`] as const)]}
          onChange={setChosen}
        />
        <Button icon={Maximize} label="Fit the view" onClick={() => scene.current?.frameAll()} />
      </div>
      <ColourBar
        caption={variable === 'v' ? 'mV' : 'open'}
        range={rangeOf(variable)}
        ticks={variable === 'v' ? [-80, -40, 0, 40] : [0, 0.25, 0.5, 0.75, 1]}
        colourOf={colourOf}
      />
      <p className="view-hint">
        {stride > 1 && `One cell in ${formatCount(stride)} is drawn · `}Click a cell to probe it · drag to orbit ·
        scroll to zoom
      </p>
    </div>
  );
}
