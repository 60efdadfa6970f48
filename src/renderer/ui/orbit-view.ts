import { PerspectiveCamera, Scene, WebGLRenderer, type Vector3 } from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';

export const FIELD_OF_VIEW = 32;

const TURN = Math.PI / 24;
const ZOOM = 0.9;
const MOVES: Record<string, ((controls: OrbitControls) => void) | undefined> = {
  ArrowLeft: (controls) => controls.rotateLeft(-TURN),
  ArrowRight: (controls) => controls.rotateLeft(TURN),
  ArrowUp: (controls) => controls.rotateUp(-TURN),
  ArrowDown: (controls) => controls.rotateUp(TURN),
  '+': (controls) => controls.dollyIn(ZOOM),
  '=': (controls) => controls.dollyIn(ZOOM),
  '-': (controls) => controls.dollyOut(ZOOM),
};

/** A position in CSS pixels from the top left of a view. */
export interface PixelPosition {
  x: number;
  y: number;
}

/** A Three.js scene that fills its canvas and can be orbited. It draws only when something has changed. */
export abstract class OrbitView {
  protected readonly scene = new Scene();
  protected readonly camera = new PerspectiveCamera(FIELD_OF_VIEW, 1, 0.01, 500);
  protected readonly controls: OrbitControls;
  private readonly renderer: WebGLRenderer;
  private readonly observer: ResizeObserver;
  /** Until the user moves the camera, it keeps everything in view. */
  private framed = true;
  private request = 0;

  constructor(
    protected readonly canvas: HTMLCanvasElement,
    private readonly onDrawn?: () => void,
  ) {
    // An export reads the canvas at any time, not only as it is drawn.
    this.renderer = new WebGLRenderer({ canvas, alpha: true, preserveDrawingBuffer: true });
    this.controls = new OrbitControls(this.camera, canvas);
    Object.assign(this.controls, { minDistance: 0.1, maxDistance: 200, zoomToCursor: true });
    this.controls.addEventListener('change', () => this.redraw());
    this.controls.addEventListener('start', () => (this.framed = false));
    canvas.tabIndex = 0;
    canvas.onkeydown = (event) => this.onKey(event);
    this.observer = new ResizeObserver(() => this.resize());
    this.observer.observe(canvas);
  }

  frameAll(): void {
    this.aim();
    this.controls.update();
    this.framed = true;
    this.redraw();
  }

  redraw(): void {
    this.request ||= requestAnimationFrame(() => {
      this.request = 0;
      this.renderer.render(this.scene, this.camera);
      this.onDrawn?.();
    });
  }

  dispose(): void {
    cancelAnimationFrame(this.request);
    this.canvas.onkeydown = null;
    this.observer.disconnect();
    this.controls.dispose();
    this.renderer.dispose();
  }

  /** Places the camera and its target so that everything is in view. */
  protected abstract aim(): void;

  /** Converts a position in place to pixels of the canvas, and returns its depth. */
  protected project(point: Vector3): number {
    const depth = -point.applyMatrix4(this.camera.matrixWorldInverse).z;
    point.applyMatrix4(this.camera.projectionMatrix);
    const scale = 2 * devicePixelRatio;
    point.set(((1 + point.x) * this.canvas.width) / scale, ((1 - point.y) * this.canvas.height) / scale, 0);
    return depth;
  }

  protected resize(): void {
    const { clientWidth, clientHeight } = this.canvas;
    if (clientWidth === 0 || clientHeight === 0) return;
    this.renderer.setDrawingBufferSize(clientWidth, clientHeight, devicePixelRatio);
    this.camera.aspect = clientWidth / clientHeight;
    this.camera.updateProjectionMatrix();
    if (this.framed) this.frameAll();
    this.redraw();
  }

  private onKey(event: KeyboardEvent): void {
    const move = MOVES[event.key];
    if (!move || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    this.framed = false;
    move(this.controls);
  }
}
