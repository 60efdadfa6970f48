import { Download } from 'lucide-react';
import { useRef, useState, type ReactNode } from 'react';
import { present } from '../../core/assert';
import { Menu } from './Menu';
import { withHeading, headingOf, type Heading } from './picture/heading';
import { pictureOfPage } from './picture/page';
import { pngOf, type VectorPicture } from './picture/shapes';
import { svgOf } from './picture/svg';
import { saveFile, saveTable, fileStemFor, type PlotTable } from './saving';

interface PlotFrameProps {
  /** Names the figure and its files. */
  label: string;
  /** The caption's words, the values of its controls and its `Legend` become the heading of an exported picture. */
  caption?: ReactNode;
  /** The numbers for the CSV, in columns. */
  table: () => PlotTable;
  /** Says what the table leaves out of the run's results, if anything. */
  thinned?: () => string | undefined;
  /** The picture to export. The default copies the children from the page, except those with `data-unexported`. */
  picture?: () => VectorPicture;
  /** Further entries for the picture's legend. */
  legend?: () => Heading['legend'];
  className?: string;
  children: ReactNode;
}

/**
 * Gives any plot a caption, and a menu that exports it as CSV, PNG or SVG. `Plot` has one already. For a map:
 *
 *     <PlotFrame label="Map" caption={<b>Rate</b>} table={() => [{ name: 'rate', unit: 'Hz', values }]}>
 *       axes, a colour bar, and a positioned box with the <canvas> and a <PlotInteraction> for cursors and zoom
 *     </PlotFrame>
 */
export function PlotFrame({ label, caption, table, thinned, picture, legend, className, children }: PlotFrameProps) {
  const head = useRef<HTMLElement>(null);
  const body = useRef<HTMLDivElement>(null);
  const [remark, setRemark] = useState<string>();
  const whole = (): VectorPicture => {
    const own = headingOf(present(head.current, 'a caption'));
    const heading = { title: own.title || label, legend: [...own.legend, ...(legend?.() ?? [])] };
    return withHeading(picture?.() ?? pictureOfPage(present(body.current, 'a plot')), heading);
  };
  const items = [
    { name: 'Save as CSV…', remark, run: async () => saveTable(label, table(), thinned?.()) },
    { name: 'Save as PNG…', run: async () => saveFile(fileStemFor(label), 'png', await pngOf(whole())) },
    { name: 'Save as SVG…', run: async () => saveFile(fileStemFor(label), 'svg', svgOf(whole(), label)) },
  ];
  return (
    <figure className={className ? `plot ${className}` : 'plot'} aria-label={label}>
      <figcaption ref={head}>{caption}</figcaption>
      <Menu label="Export plot" icon={Download} items={items} onOpen={() => setRemark(thinned?.())} />
      <div ref={body} className="plot-body">
        {children}
      </div>
    </figure>
  );
}
