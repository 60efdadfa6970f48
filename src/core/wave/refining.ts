/** How the accuracy check refines waves, and judges what moves. */
import { splitUnit, type Refining } from '../experiment/model';
import { isMeasured } from './outputs/field-measures';
import { resolutionOf } from './resolution/resolution';
import type { WaveSettings } from './schema/experiment';

const MOST_ABSORBING = 200;
/** A pressure this much weaker than the strongest is rounding noise, or a wave that has not come. */
const FAINT = 1e-3;

const isPressure = ({ column }: { column: string }): boolean => splitUnit(column).unit === 'Pa';

export const waveRefining: Refining<WaveSettings> = {
  // Maps lie on other nodes at another spacing. The peak of a whole grid may be that of a source, which has no limit.
  uncompared: ({ fields }) =>
    Object.fromEntries(
      [...fields].map(([name, field]) =>
        isMeasured(field) && field.within ? [`fields.${name}.format`, 'none'] : [`fields.${name}`, undefined],
      ),
    ),
  halfSpacing(scope) {
    const { spacing, axes } = resolutionOf(scope).grid;
    const absorbingPoints = Math.min(2 * scope.shared(scope.settings.grid.absorbingPoints), MOST_ABSORBING);
    return { grid: { spacing: spacing / 2, points: axes.map(({ nodes }) => 2 * nodes - 1), absorbingPoints } };
  },
  scaleOf(own, all) {
    const peers = isPressure(own) ? all.filter((each) => isPressure(each) && each.size > 0) : [];
    return Math.max(own.size, ...peers.map(({ size }) => FAINT * size));
  },
};
