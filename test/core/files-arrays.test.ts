import { crc32, deflateSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readArray } from '../../src/core/files/array';
import { FileError } from '../../src/core/files/error';
import { NPY } from '../../src/core/files/binary/npy';

const SEEDED = { seed: 1, numRuns: 200 };

function read(name, bytes, given = {}, grid = [2, 3]) {
  const array = readArray(name, Buffer.from(bytes), given, grid);
  return { ...array, values: Array.from(array.values) };
}

const bytesOf = (array) => Buffer.from(array.buffer);

function npy(descr, shape, data, { order = 'False', version = 1 } = {}) {
  const header = `{'descr': ${descr}, 'fortran_order': ${order}, 'shape': (${shape}), }\n`;
  const length = version === 1 ? Uint16Array.of(header.length) : Uint32Array.of(header.length);
  return Buffer.concat([
    Buffer.from('\x93NUMPY', 'latin1'),
    Buffer.of(version, 0),
    bytesOf(length),
    Buffer.from(header),
    data,
  ]);
}

describe('.npy', () => {
  test('reads back what its own header describes, at any alignment', () => {
    const shapes = fc.array(fc.integer({ min: 1, max: 4 }), { minLength: 1, maxLength: 3 });
    const numbers = fc.array(fc.float({ noNaN: true, noDefaultInfinity: true }), { minLength: 64, maxLength: 64 });
    fc.assert(
      fc.property(shapes, numbers, fc.constantFrom('f32', 'f64'), fc.nat(8), (shape, all, precision, offset) => {
        const values = all.slice(
          0,
          shape.reduce((a, b) => a * b),
        );
        const header = NPY.writeHeader(shape, precision);
        const data = bytesOf((precision === 'f32' ? Float32Array : Float64Array).from(values));
        const array = readArray('a', Buffer.concat([Buffer.alloc(offset), header, data]).subarray(offset), {}, [1]);
        expect(header.length % 64).toBe(0);
        expect([array.shape, Array.from(array.values)]).toEqual([shape, values]);
        expect([array.least + 0, array.most + 0]).toEqual([Math.min(...values) + 0, Math.max(...values) + 0]);
      }),
      SEEDED,
    );
  });

  test('writes the header as NumPy does', () => {
    const text = Buffer.from(NPY.writeHeader([5], 'f64')).toString('latin1');
    expect(text).toBe(`\x93NUMPY\x01\0v\0${"{'descr': '<f8', 'fortran_order': False, 'shape': (5,), }".padEnd(117)}\n`);
  });

  test('does not copy aligned floats', () => {
    const bytes = Uint8Array.from([...NPY.writeHeader([2], 'f32'), ...bytesOf(Float32Array.of(1, 2))]);
    expect(readArray('a.npy', bytes, {}, [2]).values.buffer).toBe(bytes.buffer);
  });

  test.each([
    ['<f2', '003e01c0', [1.5, -2.001953125]],
    ['>f4', '44bb8000bf800000', [1500, -1]],
    ['>f8', '3ff8000000000000c000000000000000', [1.5, -2]],
    ['|i1', 'ff02', [-1, 2]],
    ['|b1', '0100', [1, 0]],
    ['>i2', 'fffe0100', [-2, 256]],
    ['<u2', 'feff0001', [65534, 256]],
    ['<i4', 'feffffff00000100', [-2, 65536]],
    ['<u4', 'feffffff00000100', [2 ** 32 - 2, 65536]],
    ['<i8', 'feffffffffffffff0100000001000000', [-2, 2 ** 32 + 1]],
    ['>u8', '80000000000000000000000000000003', [2 ** 63, 3]],
  ])('reads %s', (descr, hex, values) => {
    for (const version of [1, 2, 3]) {
      expect(read('a.npy', npy(`'${descr}'`, '2,', Buffer.from(hex, 'hex'), { version })).values).toEqual(values);
    }
  });

  test('turns Fortran order into C order', () => {
    const bytes = npy("'|u1'", '2, 3, 2', Buffer.of(0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11), { order: 'True' });
    expect(read('a.npy', bytes).values).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]);
  });

  test.each([
    [npy("'<c8'", '1,', Buffer.alloc(8)), 'complex numbers'],
    [npy("'|O'", '1,', Buffer.alloc(8)), 'Python objects'],
    [npy("[('a', '<f4')]", '1,', Buffer.alloc(4)), 'structured'],
    [npy("'<f4'", '3,', Buffer.alloc(8)), 'cut short: shape [3] takes 12 bytes, and it has 8'],
    [npy("'<f4'", '1,', Buffer.alloc(8)), 'goes on after its array'],
    [npy("'<f4'", '0, 3', Buffer.alloc(0)), 'empty'],
    [npy("'<f4'", '2, 2', bytesOf(Float32Array.of(0, 1, NaN, Infinity))), 'index [1, 0] is NaN'],
    [Buffer.from('1,2,3'), 'does not start as such files do'],
  ])('refuses bad file %#', (bytes, message) => {
    expect(() => read('a.npy', bytes)).toThrow(message);
  });

  test('refuses a shape or type that the file contradicts', () => {
    const bytes = npy("'|u1'", '2, 3', Buffer.alloc(6));
    expect(read('a.npy', bytes, { shape: [2, 3], type: 'uint8' }, [9, 9]).shape).toEqual([2, 3]);
    expect(() => read('a.npy', bytes, { shape: [3, 2] })).toThrow('"shape" says [3, 2]');
    expect(() => read('a.npy', bytes, { type: 'int16' })).toThrow('holds uint8, but "type" says int16');
  });
});

describe('raw files', () => {
  const values = [1500, 1480, 343, 0, -1, 2];

  test.each([
    [undefined, Float32Array],
    ['float64', Float64Array],
    ['int16', Int16Array],
  ])('reads type %s', (type, Type) => {
    expect(read('c.bin', bytesOf(Type.from(values)), { type })).toEqual({
      shape: [2, 3],
      values,
      least: -1,
      most: 1500,
    });
  });

  test('takes a stated type over what the first bytes look like', () => {
    const bytes = [255, 216, 255, 224];
    expect(read('c', bytes, { type: 'uint8', shape: [4] }).values).toEqual(bytes);
  });

  test('takes the tiny tails of a pulse for what they are', () => {
    const pulse = Float32Array.from({ length: 200 }, (_, i) => Math.exp(-(((i - 100) / 10) ** 2)));
    expect(read('p.raw', bytesOf(pulse), {}, [200]).values).toEqual([...pulse]);
  });

  test.each([
    ['c.bin', Buffer.alloc(20), 'has 5 float32 values, but shape [2, 3] takes 6'],
    ['c.bin', Buffer.alloc(48), 'set "type" to "float64"'],
    ['c.bin', Buffer.alloc(32), 'header of 8 bytes'],
    ['c.bin', bytesOf(Float32Array.from(values)).swap32(), 'big-endian'],
    ['c.dat', '1.0 2.0 3.0\n4.0 5.0 6.0\n', 'holds text'],
    ['c.bin', '', 'empty'],
    ['c.NPZ', 'PK\x03\x04', 'not a whole .npz archive'],
    ['c', 'MATLAB 5.0 MAT-file', 'MATLAB'],
    ['c.png', [255, 216, 255, 224, 0], 'JPEG'],
  ])('refuses bad file %#', (name, bytes, message) => {
    expect(() => read(name, bytes)).toThrow(message);
  });
});

describe('PNG', () => {
  function chunk(type, data) {
    const body = Buffer.concat([Buffer.from(type), Buffer.from(data)]);
    const word = (value) => bytesOf(Uint32Array.of(value)).swap32();
    return Buffer.concat([word(data.length), body, word(crc32(body))]);
  }

  function png({ size: [width, height], depth = 8, colour = 0, interlace = 0, rows, ...chunks }) {
    return Buffer.concat([
      Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'),
      chunk('IHDR', [...bytesOf(Uint32Array.of(width, height)).swap32(), depth, colour, 0, 0, interlace]),
      ...Object.entries(chunks).map(([type, data]) => chunk(type, data)),
      chunk('IDAT', deflateSync(Buffer.from(rows.flatMap((row) => [0, ...row])))),
      chunk('IEND', []),
    ]);
  }

  const GREY = {
    size: [3, 2],
    rows: [
      [0, 51, 102],
      [153, 204, 255],
    ],
  };
  test('reads back any grey image, whatever else the file holds', () => {
    const images = fc
      .integer({ min: 1, max: 9 })
      .chain((width) => fc.array(fc.uint8Array({ minLength: width, maxLength: width }), { minLength: 1 }));
    fc.assert(
      fc.property(images, fc.uint8Array(), (rows, iCCP) => {
        const size = [rows[0].length, rows.length];
        const values = [...rows[0]].flatMap((_, x) => rows.map((row) => Math.fround(1 - row[x] / 255)));
        expect(read('a.png', png({ size, rows, iCCP: [...iCCP] }))).toMatchObject({ shape: size, values });
      }),
      SEEDED,
    );
  });

  test('inflates no more than the header declares', () => {
    expect(() => read('a.png', png({ size: [1, 1], rows: [new Uint8Array(1e5)] }))).toThrow('more data than its width');
    const IHDR = [0, 1, 0, 0, 0, 1, 0, 0, 8, 0, 0, 0, 0];
    expect(() => read('a.png', png({ size: [1, 1], rows: [[0]], IHDR }))).toThrow('damaged');
    expect(() => read('a.png', png({ size: [2, 2], rows: [[0, 0]] }))).toThrow('damaged');
  });

  const PLTE = [255, 255, 255, 0, 0, 0, 0, 0, 0];

  test.each([
    ['grey, x first', GREY, [1, 0.4, 0.8, 0.2, 0.6, 0]],
    ['1 bit', { size: [3, 2], depth: 1, rows: [[0b10100000], [0b00100000]] }, [0, 1, 1, 1, 0, 0]],
    ['4 bits', { size: [3, 1], depth: 4, rows: [[0x03, 0xf0]] }, [1, 0.8, 0]],
    ['16 bits', { size: [2, 1], depth: 16, rows: [[0x40, 0, 255, 255]] }, [1 - 16384 / 65535, 0]],
    ['colour', { size: [2, 1], colour: 2, rows: [[255, 0, 0, 255, 255, 255]] }, [0.701, 0]],
    ['grey and alpha', { size: [2, 1], colour: 4, rows: [[0, 51, 0, 0]] }, [0.2, 0]],
    ['colour and alpha', { size: [2, 1], colour: 6, rows: [[0, 0, 0, 255, 0, 255, 0, 51]] }, [1, 0.413 * 0.2]],
    ['a transparent grey', { size: [2, 1], tRNS: [0, 51], rows: [[51, 0]] }, [0, 1]],
    ['a palette', { size: [3, 1], colour: 3, depth: 2, PLTE, tRNS: [255, 204], rows: [[0b00011000]] }, [0, 0.8, 1]],
    ['interlacing', { size: [2, 2], interlace: 1, rows: [[0], [51], [102, 255]] }, [1, 0.6, 0.8, 0]],
  ])('reads %s', (_, image, values) => {
    expect(read('mask.PNG', png(image))).toMatchObject({ shape: image.size, values: values.map(Math.fround) });
  });

  test.each([
    [png({ size: [50_000, 50_000], rows: [] }), 'too large: 50000 by 50000'],
    [png({ size: [1, 1], depth: 1, interlace: 1, rows: [[0]] }), 'without interlacing'],
    [png({ size: [1, 1], colour: 3, PLTE, rows: [[7]] }), 'damaged'],
    [png(GREY).subarray(0, 50), 'cut short'],
  ])('refuses bad file %#', (bytes, message) => {
    expect(() => read('mask.png', bytes)).toThrow(message);
  });

  test('a PNG or .npy file that is cut anywhere is refused in words', () => {
    for (const bytes of [png(GREY), npy("'<f4'", '2,', Buffer.alloc(8))]) {
      for (let end = 0; end < bytes.length; end++)
        expect(() => read('a.npy', bytes.subarray(0, end))).toThrow(FileError);
    }
  });
});
