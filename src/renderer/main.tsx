import { createRoot } from 'react-dom/client';
import { present } from '../core/assert';
import { presentationOf } from './models/registry';
import { App } from './shell/App';
import { listenForKeys } from './shell/keyboard';
import { keepMenu } from './shell/menu';
import { keepHistory } from './state/history';
import { startLive } from './state/live';
import { loadPreferences } from './state/preferences';
import { openFirst } from './state/start';
import { followTheme } from './ui/theme';
import './ui/base.css';

void Promise.all([loadPreferences(), openFirst()]).then(() => {
  followTheme();
  listenForKeys();
  keepMenu();
  keepHistory();
  startLive((loaded) => presentationOf(loaded.experiment).start(loaded));
  createRoot(present(document.getElementById('root'), 'the root element')).render(<App />);
});
