import { Maximize, MousePointer2, Pipette, Zap } from 'lucide-react';
import { useEffect, useMemo, useRef, useState, type PointerEvent } from 'react';
import { formatQuantity } from '../../../../core/format';
import { Legend } from '../../../plots/Plot';
import { useDocument } from '../../../state/document';
import { select } from '../../../state/selection';
import { ColourBar } from '../../../ui/ColourBar';
import { Button, Select } from '../../../ui/controls';
import { nice } from '../../../ui/numbers';
import type { PixelPosition } from '../../../ui/orbit-view';
import { arrangementOf } from './arrangement';
import { caveats, describeSite } from './captions';
import { useScope } from '../scope';
import { electrodesOf, placeElectrode, type ElectrodeSection } from './electrodes';
import { CONNECTION_COLOURS, connectionsOf, networkOf } from './connections';
import { colourOf, rangeOf } from './meshes';
import { PopulationScene } from './scene';
import { onFrames, useFrame, useWatched, watch, type Site } from '../watched';
import '../neuron.css';

/** A press that moves further than this is an orbit, not a click. */
const CLICK_PIXELS = 4;
const SCALE_PIXELS = 90;

const TOOLS = [
  { tool: undefined, label: 'Watch a place', icon: MousePointer2, hint: 'Click a place to watch it' },
  { tool: 'probes', label: 'Place a recording electrode', icon: Pipette, hint: 'Click where to record' },
  { tool: 'stimuli', label: 'Place a stimulating electrode', icon: Zap, hint: 'Click where to stimulate' },
] as const;

/** Moves each pin to the site or population that it names, and sizes the scale bar. */
function placeOverlays(root: HTMLElement, scene: PopulationScene): void {
  for (const pin of Array.from(root.querySelectorAll<HTMLElement>('.pin'))) {
    const { site, index } = pin.dataset;
    const pixel = site ? scene.pixelOf(JSON.parse(site) as Site) : scene.labelPixel(Number(index));
    pin.style.visibility = pixel ? 'visible' : 'hidden';
    if (pixel) pin.style.translate = `${pixel.x}px ${pixel.y}px`;
  }
  const bar = root.querySelector<HTMLElement>('.scale-bar');
  const umPerPixel = scene.umPerPixel();
  if (!bar || !umPerPixel) return;
  const length = nice(SCALE_PIXELS * umPerPixel);
  bar.style.width = `${length / umPerPixel}px`;
  bar.textContent = formatQuantity(length / 1e6, 'm');
}

export function PopulationView() {
  const root = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const scene = useRef<PopulationScene>(null);
  const pressed = useRef<PixelPosition>(null);
  const [chosen, setChosen] = useState('v');
  const [wanted, setWanted] = useState('all');
  const [tool, setTool] = useState<ElectrodeSection>();
  const [hovered, setHovered] = useState<string>();
  const scope = useScope();
  const { population, cell, compartment, populations } = useWatched();
  const stride = useFrame((frame) => Math.max(1, ...(frame?.view.populations.map((view) => view.stride) ?? [])));
  // An instant gate has no state, so frames do not carry it.
  const gates = [...(scope.settings.populations.get(population)?.cell.channels ?? [])].flatMap(
    ([channel, { gates: all }]) =>
      [...all].filter(([, { instant, transitions }]) => !instant && !transitions).map(([gate]) => `${channel}.${gate}`),
  );
  const variable = gates.includes(chosen) ? chosen : 'v';
  const arrangement = arrangementOf(scope);
  const network = networkOf(scope);
  const withMorphology = arrangement?.populations.some(({ tree }) => tree);
  const wired = wanted === 'cell' && !network.whole ? 'all' : wanted;
  const { connections, total } = useMemo(
    () =>
      wired === 'none'
        ? { connections: [], total: 0 }
        : connectionsOf(network, wired === 'cell' ? { population, cell } : undefined),
    [network, wired, population, cell],
  );

  useEffect(() => {
    const element = root.current;
    if (!canvas.current || !element) return undefined;
    const created: PopulationScene = new PopulationScene(canvas.current, () => placeOverlays(element, created));
    scene.current = created;
    return () => created.dispose();
  }, []);
  useEffect(
    () => onFrames(({ view }) => scene.current?.show(view.populations, variable, arrangement, connections)),
    [variable, arrangement, connections],
  );
  useEffect(() => scene.current?.redraw());

  const pixelOf = ({ nativeEvent }: PointerEvent): PixelPosition => ({
    x: nativeEvent.offsetX,
    y: nativeEvent.offsetY,
  });
  const release = (event: PointerEvent): void => {
    const from = pressed.current;
    const to = pixelOf(event);
    const hit =
      from && event.button === 0 && Math.hypot(to.x - from.x, to.y - from.y) <= CLICK_PIXELS && scene.current?.pick(to);
    if (!hit) return;
    if (tool && hit.cone !== undefined) placeElectrode(tool, hit);
    if (tool !== 'stimuli') watch({ population: hit.population, cell: hit.cell, compartment: hit.compartment });
    setTool(undefined);
  };
  const hover = (event: PointerEvent): void => {
    const hit = arrangement && event.buttons === 0 ? scene.current?.pick(pixelOf(event)) : undefined;
    setHovered(hit && JSON.stringify({ ...hit, cone: undefined }));
  };

  const watched = JSON.stringify({ population, cell, compartment });
  const kinds = Object.entries(CONNECTION_COLOURS).filter(([kind]) =>
    network.projections.some((other) => other.kind === kind),
  );
  const alone = useDocument(({ single }) => single.launchGroups[0].resources.nodes === 1);
  const hint = withMorphology ? TOOLS.find((option) => option.tool === tool)?.hint : 'Click a cell to probe it';
  return (
    <div ref={root} className="population-view" data-subject={variable === 'v' ? 'Voltage' : `Gate ${variable}`}>
      <canvas
        ref={canvas}
        aria-label="Population"
        onPointerDown={(event) => (pressed.current = pixelOf(event))}
        onPointerUp={release}
        onPointerMove={hover}
        onPointerLeave={() => setHovered(undefined)}
      />
      {populations.length > 1 &&
        populations.map((name, index) => (
          <div key={name} className="pin name" data-index={index}>
            <span>{name}</span>
          </div>
        ))}
      {electrodesOf(scope).map(({ section, names, note, ...site }) => (
        <div key={section + names[0]} className={`pin electrode ${section}`} data-site={JSON.stringify(site)}>
          <span title="Show it in the inspector" onClick={() => select(`${section}.${names[0]}`)}>
            {section === 'stimuli' ? <Zap size={11} aria-hidden /> : <Pipette size={11} aria-hidden />}
            {[...names, ...(note ? [note] : [])].join(', ')}
          </span>
        </div>
      ))}
      {[...new Set([watched, hovered ?? watched])].map((site) => (
        <div key={site} className={site === watched ? 'pin marker' : 'pin marker hovered'} data-site={site}>
          <span>{describeSite(scope, JSON.parse(site) as Site)}</span>
        </div>
      ))}
      <div className="view-tools">
        <Select
          label="Colour by"
          value={variable}
          options={[['v', 'Voltage'], ...gates.map((name) => [name, `Gate ${name}`] as const)]}
          onChange={setChosen}
        />
        <Button icon={Maximize} label="Fit the view" onClick={() => scene.current?.frameAll()} />
        {withMorphology &&
          TOOLS.map((option) => (
            <Button
              key={option.label}
              icon={option.icon}
              label={option.label}
              aria-pressed={option.tool === tool}
              onClick={() => setTool(option.tool)}
            />
          ))}
        {kinds.length > 0 && (
          <Select
            label="Connections shown"
            value={wired}
            options={[
              ['all', 'All connections'],
              ...(network.whole ? [['cell', 'Those of the probed cell'] as const] : []),
              ['none', 'No connections'],
            ]}
            onChange={setWanted}
          />
        )}
        {wired !== 'none' && <Legend entries={kinds.map(([name, colour]) => ({ name, colour }))} />}
      </div>
      <ColourBar
        caption={variable === 'v' ? 'mV' : 'open'}
        range={rangeOf(variable)}
        ticks={variable === 'v' ? [-80, -40, 0, 40] : [0, 0.25, 0.5, 0.75, 1]}
        colourOf={colourOf}
      />
      {(withMorphology || [...scope.settings.populations.values()].some(({ layout }) => layout)) && (
        <div className="scale-bar" aria-label="Scale bar" />
      )}
      <p className="view-hint" data-unexported>
        {!alone &&
          [
            ...caveats(arrangement, stride, network, connections.length, total),
            hint,
            'drag to orbit',
            'scroll to zoom',
          ].join(' · ')}
      </p>
    </div>
  );
}
