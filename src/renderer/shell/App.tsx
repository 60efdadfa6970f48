import { useState } from 'react';
import { Group, Panel, Separator } from 'react-resizable-panels';
import { Inspector } from '../inspector/Inspector';
import { LivePlots } from '../neuron/LivePlots';
import { PopulationView } from '../neuron/PopulationView';
import { SweepPanel } from '../sweep/SweepPanel';
import { Guarded } from '../ui/controls';
import { Examples } from './Examples';
import { Header } from './Header';
import { Notices } from './Notices';
import { StatusBar } from './StatusBar';
import { Transport } from './Transport';
import './shell.css';

const TABS = ['Live', 'Sweep'] as const;

function Plots() {
  const [tab, setTab] = useState<(typeof TABS)[number]>('Live');
  return (
    <div className="plots">
      <div className="bar">
        <div role="tablist" className="tabs">
          {TABS.map((name) => (
            <button key={name} type="button" role="tab" aria-selected={name === tab} onClick={() => setTab(name)}>
              {name}
            </button>
          ))}
        </div>
        <Transport />
      </div>
      <Guarded key={tab} name="plots">
        {tab === 'Live' ? <LivePlots /> : <SweepPanel />}
      </Guarded>
    </div>
  );
}

export function App() {
  return (
    <div className="app">
      <Header />
      <Group className="workspace">
        <Panel defaultSize={190} minSize={140} maxSize={320} collapsible groupResizeBehavior="preserve-pixel-size">
          <Examples />
        </Panel>
        <Separator />
        <Panel minSize={620}>
          <Group orientation="vertical">
            <Panel minSize={160}>
              <Guarded name="3D view">
                <PopulationView />
              </Guarded>
            </Panel>
            <Separator />
            <Panel defaultSize="44%" minSize={240}>
              <Plots />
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
      <StatusBar />
      <Notices />
    </div>
  );
}
