import { percent } from './numbers';

interface ColourBarProps {
  caption: string;
  range: readonly [number, number];
  ticks: number[];
  /** The colour at a fraction of the range. */
  colourOf: (share: number) => string;
}

export function ColourBar({ caption, range: [low, high], ticks, colourOf }: ColourBarProps) {
  const stops = Array.from({ length: 17 }, (_, i) => colourOf(i / 16));
  return (
    <div className="colour-bar" role="img" aria-label="Colour bar">
      <span className="muted">{caption}</span>
      <div className="gradient" style={{ background: `linear-gradient(to top, ${stops.join()})` }}>
        {ticks.map((tick) => (
          <span key={tick} style={{ top: percent((high - tick) / (high - low)) }}>
            {tick}
          </span>
        ))}
      </div>
    </div>
  );
}
