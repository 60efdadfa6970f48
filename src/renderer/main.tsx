import { createRoot } from 'react-dom/client';
import { present } from '../core/assert';
import { presentationOf } from './models/registry';
import { App } from './shell/App';
import { listenForCommands } from './shell/commands';
import { openStartingFile } from './state/files';
import { startLive } from './state/live';
import './ui/base.css';

listenForCommands();
void openStartingFile().then(() => {
  startLive((loaded) => presentationOf(loaded.experiment).start(loaded));
  createRoot(present(document.getElementById('root'), 'the root element')).render(<App />);
});
