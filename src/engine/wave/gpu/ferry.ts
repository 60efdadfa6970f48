/** Carries cells between a GPU's blocks, and to and from the host. */
import type { GpuBackend } from '../../backend/gpu/backend';
import { Staging } from '../../backend/gpu/staging';
import type { HaloTransport } from '../../solver';
import type { Floats } from '../floats';
import type { Exchange } from '../mosaic';
import { copyAll, packing, reversed, stripLength, totalLength, type Copy, type Strip } from '../strips';
import { Copier, type CopyKernel } from './copier';
import type { Recording } from './recording';

/** The strips for each other device, one after another in a buffer. */
interface Parcel {
  buffer: GPUBuffer;
  copier: Copier;
  shares: { peer: number; from: number; to: number }[];
}

interface Route {
  local: Copier;
  outgoing?: Parcel;
  incoming?: Parcel;
}

export class Ferry {
  private readonly routes = new Map<Exchange<GPUBuffer>, Route>();
  private readonly staging: Staging;

  constructor(
    private readonly backend: GpuBackend,
    private readonly kernel: CopyKernel,
    private readonly post: HaloTransport | undefined,
  ) {
    this.staging = new Staging(backend);
  }

  /** Submits what is recorded, with a copy of the edges that other devices need. */
  depart(recording: Recording, exchange: Exchange<GPUBuffer>): void {
    const { outgoing } = this.routeOf(exchange);
    if (!outgoing) return;
    recording.transfer((pass) => outgoing.copier.run(pass));
    this.staging.submit(recording.end(), [{ buffer: outgoing.buffer, offset: 0, bytes: outgoing.buffer.size }]);
  }

  /** Copies between this device's own blocks. Returns whether other devices have a part in the exchange. */
  cross(recording: Recording, exchange: Exchange<GPUBuffer>): boolean {
    const { local, outgoing, incoming } = this.routeOf(exchange);
    if (!local.empty) local.run(recording.pass);
    return outgoing !== undefined || incoming !== undefined;
  }

  /** Submits what was recorded since `depart`, which the GPU works on while the edges are sent and received. */
  async arrive(recording: Recording, exchange: Exchange<GPUBuffer>): Promise<void> {
    const { backend, post } = this;
    const { outgoing, incoming } = this.routeOf(exchange);
    backend.submit(recording.end());
    if (outgoing) {
      const values = new Float32Array(await this.staging.read());
      for (const { peer, from, to } of outgoing.shares) post?.send(peer, values.subarray(from, to));
    }
    if (!incoming || !post) return;
    for (const { peer, from } of incoming.shares) this.upload(incoming.buffer, from, await post.receive(peer));
    recording.transfer((pass) => incoming.copier.run(pass));
  }

  async read(recording: Recording, strip: Strip<GPUBuffer>): Promise<Floats> {
    const bytes = 4 * stripLength(strip);
    const buffer = this.backend.storage(bytes, 'The saved state');
    const staging = new Staging(this.backend);
    this.once(recording, packing([strip], buffer), (encoder) =>
      staging.submit(encoder, [{ buffer, offset: 0, bytes }]),
    );
    buffer.destroy();
    return new Float32Array(await staging.read().finally(() => staging.destroy()));
  }

  write(recording: Recording, { from, to }: Copy<Floats, GPUBuffer>): void {
    const values = new Float32Array(stripLength(from));
    copyAll(packing([from], values));
    const buffer = this.backend.storage(values.byteLength, 'The saved state');
    this.upload(buffer, 0, values);
    this.once(recording, reversed(packing([to], buffer)), (encoder) => this.backend.submit(encoder));
    buffer.destroy();
  }

  destroy(): void {
    this.staging.destroy();
    for (const { local, outgoing, incoming } of this.routes.values())
      for (const owned of [local, outgoing?.copier, outgoing?.buffer, incoming?.copier, incoming?.buffer])
        owned?.destroy();
  }

  private upload(buffer: GPUBuffer, at: number, values: Floats): void {
    this.backend.device.queue.writeBuffer(buffer, 4 * at, values as Float32Array<ArrayBuffer>);
  }

  private once(recording: Recording, copies: Copy<GPUBuffer>[], submit: (encoder: GPUCommandEncoder) => void): void {
    const copier = new Copier(this.backend, this.kernel, copies);
    recording.transfer((pass) => copier.run(pass));
    submit(recording.end());
    copier.destroy();
  }

  private routeOf(exchange: Exchange<GPUBuffer>): Route {
    const route = this.routes.get(exchange) ?? {
      local: new Copier(this.backend, this.kernel, exchange.local),
      outgoing: this.parcelOf(exchange.outgoing, (copies) => copies),
      incoming: this.parcelOf(exchange.incoming, reversed),
    };
    this.routes.set(exchange, route);
    return route;
  }

  private parcelOf(
    byPeer: Map<number, Strip<GPUBuffer>[]>,
    direct: (copies: Copy<GPUBuffer>[]) => Copy<GPUBuffer>[],
  ): Parcel | undefined {
    if (byPeer.size === 0) return undefined;
    let length = 0;
    const shares = [...byPeer].map(([peer, strips]) => ({ peer, from: length, to: (length += totalLength(strips)) }));
    const buffer = this.backend.storage(4 * length, 'The edges of the macrocells');
    const copies = direct(packing([...byPeer.values()].flat(), buffer));
    return { buffer, shares, copier: new Copier(this.backend, this.kernel, copies) };
  }
}
