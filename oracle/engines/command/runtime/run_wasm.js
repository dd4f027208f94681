// Runs a WebAssembly module that was linked with freestanding.c, or that needs of WASI only standard
// input, standard output and an exit: node run_wasm.js PROGRAM [liftoff|turbofan [time]].
"use strict";
const fs = require("fs");

const [READ, WRITE] = [0, 1];
// Not 1, by which a reproducer says that a result is wrong.
const TRAPPED = 134;
const WASI_IO_ERROR = 29;
// Each compiles every function at the start, with one compiler alone.
const AT_ONCE = "--no-wasm-lazy-compilation --no-wasm-dynamic-tiering --no-wasm-tier-up";
const COMPILERS = { liftoff: "--liftoff", turbofan: "--no-liftoff" };
let memory;

function transfer(move, descriptor, address, size) {
  for (;;) {
    try {
      return move(descriptor, new Uint8Array(memory.buffer, address, size));
    } catch (error) {
      if (error.code !== "EAGAIN") {
        return -1;
      }
    }
  }
}

function systemCall(first, second, third, number) {
  if (number === READ || number === WRITE) {
    return transfer(number === READ ? fs.readSync : fs.writeSync, first, second, third);
  }
  return process.exit(first);
}

// It moves only the first piece, as a short read or write may.
function wasiTransfer(move) {
  return (descriptor, pieces, count, moved) => {
    const view = new DataView(memory.buffer);
    const [address, size] = [view.getUint32(pieces, true), view.getUint32(pieces + 4, true)];
    const result = count === 0 ? 0 : transfer(move, descriptor, address, size);
    view.setUint32(moved, Math.max(result, 0), true);
    return result < 0 ? WASI_IO_ERROR : 0;
  };
}

const imports = {
  lockstep: { system_call: systemCall },
  wasi_snapshot_preview1: {
    fd_read: wasiTransfer(fs.readSync),
    fd_write: wasiTransfer(fs.writeSync),
    proc_exit: (status) => process.exit(status),
  },
};

try {
  const [path, compiler, onlyTimes] = process.argv.slice(2);
  if (compiler) {
    const flags = `${COMPILERS[compiler]} ${AT_ONCE} --wasm-num-compilation-tasks=0`;
    require("v8").setFlagsFromString(flags);
  }
  const bytes = fs.readFileSync(path);
  const start = performance.now();
  const program = new WebAssembly.Module(bytes);
  if (onlyTimes) {
    fs.writeSync(1, `seconds: ${(performance.now() - start) / 1000}\n`);
    process.exit(0);
  }
  const { exports } = new WebAssembly.Instance(program, imports);
  memory = exports.memory;
  exports._start();
} catch (error) {
  fs.writeSync(2, `${error.name}: ${error.message}\n`);
  process.exit(TRAPPED);
}
