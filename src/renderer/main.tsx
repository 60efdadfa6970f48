import { createRoot } from 'react-dom/client';
import { present } from '../core/assert';
import { PRESENTATIONS } from './models/registry';
import { presentationOf, registerPresentations } from './presentation';
import { startSweepForm } from './results/sweep/setup/form';
import { App } from './shell/App';
import { listenForKeys } from './shell/keyboard';
import { syncNativeMenu } from './shell/native-menu';
import { trackUndo } from './state/undo';
import { startLive } from './state/live';
import { loadPreferences, usePreferences } from './state/preferences';
import { openFirst } from './state/startup';
import { followTheme } from './ui/theme';
import './ui/base.css';

registerPresentations(PRESENTATIONS);
startSweepForm();
void Promise.all([loadPreferences(), openFirst()]).then(() => {
  followTheme(usePreferences);
  listenForKeys();
  syncNativeMenu();
  trackUndo();
  startLive((loaded) => presentationOf(loaded.experiment).start(loaded));
  createRoot(present(document.getElementById('root'), 'the root element')).render(<App />);
});
