import { Maximize2, Minimize2 } from 'lucide-react';
import type { ComponentType } from 'react';
import { usePresentation } from '../presentation';
import { PerformancePanel } from '../results/performance/PerformancePanel';
import { ResultsPanel } from '../results/compare/ResultsPanel';
import { showTab, toggleEnlarged, useLayout } from '../state/layout';
import { SweepPanel } from '../results/sweep/SweepPanel';
import { Button, PanelBoundary } from '../ui/controls';
import { Tabs } from '../ui/Tabs';
import { TextView } from './TextView';
import { Transport } from './Transport';

export function BottomPanel({ model }: { model: string }) {
  const presentation = usePresentation();
  const tabs: Record<string, ComponentType> = {
    Live: presentation.Plots,
    ...presentation.tabs,
    Sweep: SweepPanel,
    Results: ResultsPanel,
    Text: TextView,
    Performance: PerformancePanel,
  };
  const tab = useLayout((state) => (state.tab in tabs ? state.tab : 'Live'));
  const enlarged = useLayout((state) => state.enlarged);
  const Shown = tabs[tab];
  return (
    <div className="plots" data-region>
      <div className="bar">
        <Transport />
        <Tabs label="Bottom panel" names={Object.keys(tabs)} value={tab} onChange={showTab} />
        <Button
          icon={enlarged ? Minimize2 : Maximize2}
          className="quiet enlarge"
          label={enlarged ? 'Bring back the view' : 'Enlarge this panel'}
          onClick={toggleEnlarged}
        />
      </div>
      <div role="tabpanel" className="tab-panel" aria-label={`${tab} tab`}>
        <PanelBoundary key={tab === 'Text' ? tab : tab + model} name="plots">
          <Shown />
        </PanelBoundary>
      </div>
    </div>
  );
}
