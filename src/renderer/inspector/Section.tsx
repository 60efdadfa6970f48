import { ChevronRight } from 'lucide-react';
import { createContext, useContext, useEffect, useRef, useState, type ReactNode } from 'react';
import { useSelection } from '../state/selection';
import { useInspectorRules } from '../presentation';
import { Remark } from './Row';

interface SectionProps {
  title: string;
  path: string;
  tools?: ReactNode;
  children: ReactNode;
}

/** Sections inside this context start unfolded. */
export const OpenWithin = createContext(false);

const holds = (path: string, selected: string | undefined): boolean => `${selected ?? '-'}.`.startsWith(`${path}.`);

/** A section that folds. It unfolds and scrolls into view when something within it is picked in the main view. */
export function Section({ title, path, tools, children }: SectionProps) {
  const rules = useInspectorRules();
  const element = useRef<HTMLElement>(null);
  const unfolded = useContext(OpenWithin);
  const [open, setOpen] = useState(
    () => unfolded || rules.startsOpen(path) || holds(path, useSelection.getState().path),
  );
  const selected = useSelection((state) => state.path === path);
  useEffect(() => useSelection.subscribe((now) => holds(path, now.path) && setOpen(true)), [path]);
  useEffect(() => {
    if (selected) element.current?.scrollIntoView({ block: 'nearest' });
  }, [selected]);
  return (
    <section ref={element} className={selected ? 'section selected' : 'section'}>
      <div className="heading">
        <button type="button" className="quiet fold" aria-expanded={open} onClick={() => setOpen(!open)}>
          <ChevronRight size={13} aria-hidden />
          {title}
        </button>
        {tools}
      </div>
      <Remark path={path} />
      {open && <div className="body">{children}</div>}
    </section>
  );
}
