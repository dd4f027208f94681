// Runs a WebAssembly module that was linked with freestanding.c: node run_wasm.js PROGRAM.
"use strict";
const fs = require("fs");

const [READ, WRITE] = [0, 1];
// Not 1, by which a reproducer says that a result is wrong.
const TRAPPED = 134;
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

try {
  const program = new WebAssembly.Module(fs.readFileSync(process.argv[2]));
  const { exports } = new WebAssembly.Instance(program, { lockstep: { system_call: systemCall } });
  memory = exports.memory;
  exports._start();
} catch (error) {
  fs.writeSync(2, `${error.name}: ${error.message}\n`);
  process.exit(TRAPPED);
}
