// How workgroups cover a zone of a block. stencil.ts describes the numbers, in which rows count in vectors.

struct Zone { size: vec3u, gapAt: vec3u, gap: vec3u, tile: vec3u, tiles: vec3u, band: u32 }

// What the step of a tile needs. A density or a stiffness is 0 unless it is the same all over the tile.
struct Tile { number: u32, density: f32, stiffness: f32, lossy: u32 }

// This number marks the end of a list of tiles, or a tile that lies beyond its zone.
const NO_TILE = 0xffffffffu;

fn memberOf(zone: Zone, tile: u32) -> u32 { return tile / (zone.tiles.x * zone.tiles.y * zone.tiles.z); }

// An invocation's vector, counted within the zone. It may lie beyond the zone's end.
fn withinZone(zone: Zone, tile: u32, local: u32) -> vec3u {
  let across = zone.tiles.z;
  // Tiles go through all the planes of one band of rows before the next, so that the planes they share stay in cache.
  let band = tile / (across * zone.band * zone.tiles.x);
  let corner = vec3u(tile / (across * zone.band), band * zone.band + tile / across % zone.band, tile) % zone.tiles;
  return corner * zone.tile + vec3u(local / (zone.tile.y * zone.tile.z), local / zone.tile.z, local) % zone.tile;
}

fn placeOf(zone: Zone, within: vec3u) -> vec3u { return within + select(vec3u(0), zone.gap, within >= zone.gapAt); }
