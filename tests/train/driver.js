// What driver.c does, for the WebAssembly module that is named first. It runs under Deno.
import { readFileSync, writeFileSync } from "node:fs";

const [path, name] = Deno.args;
const kernel = new WebAssembly.Instance(new WebAssembly.Module(readFileSync(path))).exports;
const constant = (key) => new Uint32Array(kernel.memory.buffer, kernel[key].value, 1)[0];
const reserve = (bytes) => kernel.memory.grow(Math.ceil(bytes / 65536)) * 65536;

function call() {
  const input = readFileSync(0);
  const given = [];
  for (let read = 0; read < input.length; ) {
    const size = Number(input.readBigInt64LE(read));
    const at = reserve(size);
    new Uint8Array(kernel.memory.buffer, at).set(input.subarray(read + 8, read + 8 + size));
    given.push({ at, size });
    read += 8 + size;
  }
  const [weights, pixels, images, ...rest] = given.map(({ at }) => at);
  const work = reserve(constant("work_bytes"));
  const loss = kernel[name](weights, work, pixels, images, BigInt(given[2].size / 8), ...rest);
  writeFileSync(1, new Uint8Array(Float64Array.of(loss).buffer));
  for (const { at, size } of given) {
    writeFileSync(1, new Uint8Array(kernel.memory.buffer, at, size));
  }
}

if (name) call();
else console.log(`${constant("work_bytes")} ${constant("weight_bytes")}`);
