import { createRoot } from 'react-dom/client';
import { present } from '../core/assert';
import { App } from './shell/App';
import { listenForCommands } from './shell/commands';
import { openStartingFile } from './state/files';
import { startLive } from './state/live';
import './ui/base.css';

listenForCommands();
createRoot(present(document.getElementById('root'), 'the root element')).render(<App />);
void openStartingFile().then(startLive);
