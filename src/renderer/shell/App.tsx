import { useEffect, useState } from 'react';
import { Group, Panel, Separator, usePanelRef } from 'react-resizable-panels';
import { Inspector } from '../inspector/Inspector';
import { SweepButtonContext, type Sweepable } from '../inspector/Row';
import { presentationOf } from '../presentation';
import { useDocument } from '../state/document';
import { useLayout } from '../state/layout';
import { useReplay } from '../results/sweep/replay';
import { ReplayBar } from '../results/sweep/ReplayBar';
import { SweepButton } from '../results/sweep/setup/SweepButton';
import { PanelBoundary } from '../ui/controls';
import { BottomPanel } from './BottomPanel';
import { DropCover } from './DropCover';
import { Gallery } from './Gallery';
import { Header } from './Header';
import { MainView } from './MainView';
import { Notices } from './Notices';
import { RemoteDialog } from './RemoteDialog';
import { Shortcuts } from './Shortcuts';
import { Sidebar } from './Sidebar';
import { StatusBar } from './StatusBar';
import './shell.css';

/** An enlarged bottom panel lies over the view, so that the view keeps its size and its camera. */
function Middle() {
  const model = useDocument(({ single }) => single.experiment.model.name);
  const enlarged = useLayout((state) => state.enlarged);
  // Replaying a point must not resize the panel in which it was chosen.
  const own = useReplay(({ replay }) => replay?.own);
  const plotsHeight = useDocument(({ single }) =>
    presentationOf((own ?? single).experiment).plotsHeight(own ?? single),
  );
  const [firstHeight] = useState(plotsHeight);
  const plots = usePanelRef();
  useEffect(() => plots.current?.resize(plotsHeight), [plots, plotsHeight]);
  return (
    <Group orientation="vertical" className={enlarged ? 'middle enlarged' : 'middle'} disabled={enlarged}>
      <Panel minSize={160} inert={enlarged} data-region>
        <MainView model={model} />
      </Panel>
      <Separator aria-label="Height of the view" inert={enlarged} />
      <Panel panelRef={plots} defaultSize={firstHeight} minSize={310}>
        <BottomPanel model={model} />
      </Panel>
    </Group>
  );
}

const sweepButton = (number: Sweepable) => <SweepButton key={number.path} {...number} />;

export function App() {
  const generation = useDocument((state) => state.generation);
  const dialog = useLayout((state) => state.dialog);
  return (
    <div className="app">
      <Header />
      <Group className="workspace">
        <Panel defaultSize={210} minSize={160} maxSize={400} collapsible groupResizeBehavior="preserve-pixel-size">
          <Sidebar />
        </Panel>
        <Separator aria-label="Width of the left panel" />
        <Panel minSize={620}>
          <Middle />
        </Panel>
        <Separator aria-label="Width of the inspector" />
        <Panel defaultSize={340} minSize={290} maxSize={600} groupResizeBehavior="preserve-pixel-size" data-region>
          <PanelBoundary name="inspector">
            <SweepButtonContext value={sweepButton}>
              <Inspector key={generation}>
                <ReplayBar />
              </Inspector>
            </SweepButtonContext>
          </PanelBoundary>
        </Panel>
      </Group>
      <StatusBar />
      <Notices />
      {dialog === 'shortcuts' && <Shortcuts />}
      {dialog === 'gallery' && <Gallery />}
      {dialog === 'remote' && <RemoteDialog />}
      <DropCover />
    </div>
  );
}
