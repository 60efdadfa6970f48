import {
  Activity,
  Download,
  FolderOpen,
  Keyboard,
  LayoutGrid,
  Moon,
  Redo2,
  Save,
  Sun,
  SunMoon,
  Terminal,
  Undo2,
} from 'lucide-react';
import { THEMES } from '../../core/bridge/desktop';
import { useDocument } from '../state/document';
import { useExport } from '../state/files';
import { redo, undo, useUndo } from '../state/undo';
import { prefer, usePreferences } from '../state/preferences';
import { useTextDraft } from '../state/text-draft';
import { Button } from '../ui/controls';
import { runCommand } from './commands';
import { DevicePicker } from './DevicePicker';

function History() {
  const canUndo = useUndo(({ past }) => past.length > 0);
  const canRedo = useUndo(({ future }) => future.length > 0);
  return (
    <>
      <Button icon={Undo2} className="quiet" label="Undo" disabled={!canUndo} onClick={undo} />
      <Button icon={Redo2} className="quiet" label="Redo" disabled={!canRedo} onClick={redo} />
    </>
  );
}

function ThemeButton() {
  const theme = usePreferences((state) => state.theme);
  const next = THEMES[(THEMES.indexOf(theme) + 1) % THEMES.length];
  return (
    <Button
      icon={{ system: SunMoon, dark: Moon, light: Sun }[theme]}
      className="quiet"
      label={`Theme: ${theme}`}
      title={`Theme: ${theme}. Click for ${next}`}
      onClick={() => prefer({ theme: next })}
    />
  );
}

export function Header() {
  const name = useDocument((state) => state.name);
  const edited = useDocument(({ text, savedText }) => text !== savedText);
  const typed = useTextDraft(({ text }) => text !== undefined);
  const exporting = useExport(({ progress }) => progress !== undefined);
  return (
    <header className="header" data-region>
      <span className="brand">
        <Activity size={18} aria-hidden /> Spikewave
      </span>
      <Button icon={LayoutGrid} onClick={() => runCommand('gallery')}>
        Gallery
      </Button>
      <Button icon={FolderOpen} onClick={() => runCommand('open')}>
        Open…
      </Button>
      <Button icon={Save} onClick={() => runCommand('save')}>
        Save
      </Button>
      <Button
        icon={Download}
        disabled={exporting}
        title="Run this again from time 0, with its recorded changes, and write the results as CSV"
        onClick={() => runCommand('export')}
      >
        Export CSV…
      </Button>
      <Button icon={Terminal} label="Copy as command" onClick={() => runCommand('copyCommand')} />
      <History />
      <span className="document" title={name}>
        {name}
        {(edited || typed) && <span className="muted"> · edited</span>}
      </span>
      <DevicePicker />
      <ThemeButton />
      <Button icon={Keyboard} className="quiet" label="Keyboard shortcuts" onClick={() => runCommand('shortcuts')} />
    </header>
  );
}
