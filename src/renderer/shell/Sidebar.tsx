import type { ComponentType } from 'react';
import { RunList } from '../results/runs/RunList';
import { useLayout } from '../state/layout';
import { PanelBoundary } from '../ui/controls';
import { Tabs } from '../ui/Tabs';
import { Examples } from './Examples';

const TABS: Record<string, ComponentType> = { Examples, Runs: RunList };

export function Sidebar() {
  const side = useLayout((state) => state.side);
  const Shown = TABS[side];
  return (
    <div className="sidebar" data-region>
      <Tabs
        label="Left panel"
        names={Object.keys(TABS)}
        value={side}
        onChange={(name) => useLayout.setState({ side: name })}
      />
      <div role="tabpanel" className="tab-panel" aria-label={`${side} tab`}>
        <PanelBoundary key={side} name="list">
          <Shown />
        </PanelBoundary>
      </div>
    </div>
  );
}
