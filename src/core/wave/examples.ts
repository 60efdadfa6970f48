import doorway from '../../../examples/doorway.json?raw';
import doubleSlit from '../../../examples/double-slit.json?raw';
import focusedArray from '../../../examples/focused-array.json?raw';
import layeredEarth from '../../../examples/layered-earth.json?raw';
import lens from '../../../examples/lens.json?raw';
import liveRoom from '../../../examples/live-room.json?raw';
import pipe from '../../../examples/pipe.json?raw';
import roomModes from '../../../examples/room-modes.json?raw';
import type { ExampleFile } from '../experiment/model-module';

export const WAVE_EXAMPLES: Record<string, ExampleFile[]> = {
  Waves: [
    ['double-slit', 'Double slit', doubleSlit],
    ['lens', 'Lens', lens],
    ['focused-array', 'Focused array', focusedArray],
    ['layered-earth', 'Layered earth', layeredEarth],
    ['pipe', 'Pipe', pipe],
    ['room-modes', 'Room modes', roomModes],
    ['live-room', 'Reverberation', liveRoom],
    ['doorway', 'Doorway', doorway],
  ],
};
