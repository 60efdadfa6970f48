import {
  BrickWall,
  Circle,
  Cloud,
  Mic,
  Mountain,
  MousePointer2,
  Radio,
  Square,
  Trash2,
  type LucideIcon,
} from 'lucide-react';
import { useEffect } from 'react';
import type { WaveField } from '../../../../core/wave/live';
import { valueAt } from '../../../../core/schema/tree';
import { useDocument } from '../../../state/document';
import { useSelection } from '../../../state/selection';
import { Button, Select } from '../../../ui/controls';
import { removeSelected } from './editor/editing';
import { switchToOtherMethod } from '../inspector/method';
import { useScene } from '../scene/scene';
import { useDisplay, useWatch, watch, type Tool } from '../display/state';

const TOOLS: { tool: Tool; label: string; icon: LucideIcon; grids: number[] }[] = [
  { tool: 'move', label: 'Select and move', icon: MousePointer2, grids: [1, 2, 3] },
  { tool: 'wall', label: 'Draw a wall', icon: BrickWall, grids: [1, 2] },
  { tool: 'box', label: 'Draw a box region', icon: Square, grids: [1, 2, 3] },
  { tool: 'disc', label: 'Draw a round region', icon: Circle, grids: [2, 3] },
  { tool: 'source', label: 'Place a source', icon: Radio, grids: [1, 2, 3] },
  { tool: 'probe', label: 'Place a probe', icon: Mic, grids: [1, 2, 3] },
];

export const FIELDS: Record<WaveField, string> = { pressure: 'Pressure', peak: 'Peak', rms: 'RMS' };

const METHODS = { fd: 'Finite differences', dg: 'Galerkin' };

function onKey({ key, target }: KeyboardEvent): void {
  if ((target as Element).closest('input[type=text], select')) return;
  if (key === 'Escape') useDisplay.setState({ tool: 'move' });
  if (key === 'Delete' || key === 'Backspace') removeSelected();
}

/** Turning the volume on hides the slices, which would cover much of it. The user can show each again. */
function showVolume(volume: boolean): void {
  watch({ volume });
  useDisplay.setState(({ slicesShown }) => ({ slicesShown: slicesShown.map(() => !volume) }));
}

function Gain() {
  const gain = useDisplay((state) => state.gain);
  return (
    <label
      className="slider"
      title="Brings out weak waves. Double-click for 0 dB."
      onDoubleClick={() => useDisplay.setState({ gain: 0 })}
    >
      <span className="muted">Gain</span>
      <input
        type="range"
        aria-label="Gain"
        min={-20}
        max={60}
        value={gain}
        onChange={(event) => useDisplay.setState({ gain: event.target.valueAsNumber })}
      />
      <span className="setting">{gain} dB</span>
    </label>
  );
}

export function Toolbar({ dimensions }: { dimensions: number }) {
  const chosen = useDisplay((state) => state.tool);
  const surface = useDisplay((state) => state.surface);
  const { method } = useScene().scope.settings;
  const { field, volume } = useWatch();
  const selected = useSelection((state) => state.path);
  const removable = useDocument(({ json }) => selected !== undefined && valueAt(json, selected) !== undefined);
  useEffect(() => {
    window.addEventListener('keydown', onKey);
    return () => window.removeEventListener('keydown', onKey);
  }, []);
  return (
    <div className="wave-tools" role="toolbar" aria-label="View">
      <div className="group">
        {TOOLS.filter(({ grids }) => grids.includes(dimensions)).map(({ tool, label, icon }) => (
          <Button
            key={tool}
            icon={icon}
            label={label}
            aria-pressed={tool === chosen}
            onClick={() => useDisplay.setState({ tool })}
          />
        ))}
        <Button icon={Trash2} label="Delete the selection" disabled={!removable} onClick={removeSelected} />
      </div>
      <Select
        label="Field shown"
        value={field}
        options={Object.entries(FIELDS)}
        onChange={(next) => watch({ field: next as WaveField })}
      />
      <Select
        label="Method of solving"
        value={method}
        options={Object.entries(METHODS)}
        onChange={switchToOtherMethod}
      />
      {dimensions === 2 && (
        <Button icon={Mountain} aria-pressed={surface} onClick={() => useDisplay.setState({ surface: !surface })}>
          Surface
        </Button>
      )}
      {dimensions === 3 && (
        <Button icon={Cloud} aria-pressed={volume} onClick={() => showVolume(!volume)}>
          Volume
        </Button>
      )}
      <Gain />
    </div>
  );
}
