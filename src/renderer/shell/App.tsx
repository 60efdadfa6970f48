import { Gauge } from 'lucide-react';
import { useEffect, useState, type ComponentType } from 'react';
import { Group, Panel, Separator, usePanelRef } from 'react-resizable-panels';
import { FormsContext } from '../inspector/forms';
import { Inspector } from '../inspector/Inspector';
import { usePresentation } from '../models/registry';
import { PerformancePanel } from '../performance/PerformancePanel';
import { useDocument } from '../state/document';
import { useTab } from '../state/selection';
import { SweepPanel } from '../sweep/SweepPanel';
import { Guarded } from '../ui/controls';
import { Examples } from './Examples';
import { Header } from './Header';
import { MainView } from './MainView';
import { Notices } from './Notices';
import { StatusBar } from './StatusBar';
import { Transport } from './Transport';
import './shell.css';

function Plots({ model }: { model: string }) {
  const presentation = usePresentation();
  const tabs: Record<string, ComponentType> = {
    Live: presentation.Plots,
    ...presentation.tabs,
    Sweep: SweepPanel,
    Performance: PerformancePanel,
  };
  const tab = useTab((state) => (state.tab in tabs ? state.tab : 'Live'));
  const Shown = tabs[tab];
  return (
    <div className="plots">
      <div className="bar">
        <div role="tablist" className="tabs">
          {Object.keys(tabs).map((name) => (
            <button
              key={name}
              type="button"
              role="tab"
              aria-label={name}
              title={name}
              aria-selected={name === tab}
              onClick={() => useTab.setState({ tab: name })}
            >
              {tabs[name] === PerformancePanel && <Gauge size={15} aria-hidden />}
              <span>{name}</span>
            </button>
          ))}
        </div>
        <Transport />
      </div>
      <Guarded key={tab + model} name="plots">
        <Shown />
      </Guarded>
    </div>
  );
}

export function App() {
  const model = useDocument(({ single }) => single.experiment.model.name);
  const { plotsHeight, forms } = usePresentation();
  const [firstHeight] = useState(plotsHeight);
  const plots = usePanelRef();
  useEffect(() => plots.current?.resize(plotsHeight), [plots, plotsHeight]);
  return (
    <div className="app">
      <Header />
      <FormsContext value={forms}>
        <Group className="workspace">
          <Panel defaultSize={190} minSize={140} maxSize={320} collapsible groupResizeBehavior="preserve-pixel-size">
            <Examples />
          </Panel>
          <Separator />
          <Panel minSize={620}>
            <Group orientation="vertical">
              <Panel minSize={160}>
                <MainView model={model} />
              </Panel>
              <Separator />
              <Panel panelRef={plots} defaultSize={firstHeight} minSize={240}>
                <Plots model={model} />
              </Panel>
            </Group>
          </Panel>
          <Separator />
          <Panel defaultSize={340} minSize={290} maxSize={600} groupResizeBehavior="preserve-pixel-size">
            <Guarded name="inspector">
              <Inspector />
            </Guarded>
          </Panel>
        </Group>
      </FormsContext>
      <StatusBar />
      <Notices />
    </div>
  );
}
