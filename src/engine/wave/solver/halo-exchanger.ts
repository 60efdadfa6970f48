/** Exchanges halos between a GPU's blocks and with other ranks, and moves saved states to and from the host. */
import type { Floats } from '../../../core/wave/math/floats';
import type { GpuBackend } from '../../backend/gpu/backend';
import { Staging } from '../../backend/gpu/staging';
import type { HaloTransport } from '../../solver';
import type { HaloExchange } from '../decomposition/decomposition';
import {
  copyAll,
  packing,
  reversed,
  viewLength,
  totalLength,
  type Copy,
  type StridedView,
} from '../decomposition/strided-views';
import type { CommandList } from '../method/commands';
import { Copier, type CopyKernel } from './copier';

/** A buffer that holds the packed views for each other rank, one after another. */
interface HaloBuffer {
  buffer: GPUBuffer;
  copier: Copier;
  shares: { peer: number; from: number; to: number }[];
}

interface ExchangeRoute {
  local: Copier;
  outgoing?: HaloBuffer;
  incoming?: HaloBuffer;
}

export class HaloExchanger {
  private readonly routes = new Map<HaloExchange<GPUBuffer>, ExchangeRoute>();
  private readonly staging: Staging;

  constructor(
    private readonly backend: GpuBackend,
    private readonly kernel: CopyKernel,
    private readonly transport: HaloTransport | undefined,
  ) {
    this.staging = new Staging(backend);
  }

  /** Submits the commands so far, with a read-back of the halos that other ranks need. */
  send(commands: CommandList, exchange: HaloExchange<GPUBuffer>): void {
    const { outgoing } = this.routeOf(exchange);
    if (!outgoing) return;
    commands.transfer((pass) => outgoing.copier.run(pass));
    this.staging.submit(commands.end(), [{ buffer: outgoing.buffer, offset: 0, bytes: outgoing.buffer.size }]);
  }

  /** Copies halos between this rank's own blocks. Returns whether other ranks take part in the exchange. */
  copyLocal(commands: CommandList, exchange: HaloExchange<GPUBuffer>): boolean {
    const { local, outgoing, incoming } = this.routeOf(exchange);
    if (!local.empty) local.run(commands.pass);
    return outgoing !== undefined || incoming !== undefined;
  }

  /** Submits the commands since `send`, which the GPU works on while the halos are sent and received. */
  async receive(commands: CommandList, exchange: HaloExchange<GPUBuffer>): Promise<void> {
    const { backend, transport } = this;
    const { outgoing, incoming } = this.routeOf(exchange);
    backend.submit(commands.end());
    if (outgoing) {
      const values = new Float32Array(await this.staging.read());
      for (const { peer, from, to } of outgoing.shares) transport?.send(peer, values.subarray(from, to));
    }
    if (!incoming || !transport) return;
    for (const { peer, from } of incoming.shares) this.upload(incoming.buffer, from, await transport.receive(peer));
    commands.transfer((pass) => incoming.copier.run(pass));
  }

  async read(commands: CommandList, view: StridedView<GPUBuffer>): Promise<Floats> {
    const bytes = 4 * viewLength(view);
    const buffer = this.backend.storage(bytes, 'The saved state');
    const staging = new Staging(this.backend);
    this.once(commands, packing([view], buffer), (encoder) => staging.submit(encoder, [{ buffer, offset: 0, bytes }]));
    buffer.destroy();
    return new Float32Array(await staging.read().finally(() => staging.destroy()));
  }

  write(commands: CommandList, { from, to }: Copy<Floats, GPUBuffer>): void {
    const values = new Float32Array(viewLength(from));
    copyAll(packing([from], values));
    const buffer = this.backend.storage(values.byteLength, 'The saved state');
    this.upload(buffer, 0, values);
    this.once(commands, reversed(packing([to], buffer)), (encoder) => this.backend.submit(encoder));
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

  private once(commands: CommandList, copies: Copy<GPUBuffer>[], submit: (encoder: GPUCommandEncoder) => void): void {
    const copier = new Copier(this.backend, this.kernel, copies);
    commands.transfer((pass) => copier.run(pass));
    submit(commands.end());
    copier.destroy();
  }

  private routeOf(exchange: HaloExchange<GPUBuffer>): ExchangeRoute {
    const route = this.routes.get(exchange) ?? {
      local: new Copier(this.backend, this.kernel, exchange.local),
      outgoing: this.haloBufferOf(exchange.outgoing, (copies) => copies),
      incoming: this.haloBufferOf(exchange.incoming, reversed),
    };
    this.routes.set(exchange, route);
    return route;
  }

  private haloBufferOf(
    byPeer: Map<number, StridedView<GPUBuffer>[]>,
    direct: (copies: Copy<GPUBuffer>[]) => Copy<GPUBuffer>[],
  ): HaloBuffer | undefined {
    if (byPeer.size === 0) return undefined;
    let length = 0;
    const shares = [...byPeer].map(([peer, views]) => ({ peer, from: length, to: (length += totalLength(views)) }));
    const buffer = this.backend.storage(4 * length, 'The edges of the macrocells');
    const copies = direct(packing([...byPeer.values()].flat(), buffer));
    return { buffer, shares, copier: new Copier(this.backend, this.kernel, copies) };
  }
}
