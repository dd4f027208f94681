#pragma once

#include "oracle/engines/registry.h"

// `faulty:FAULT,...` is another in-process engine with bugs put in, by editing each module before
// that engine sees it. Entry wrappers are left alone.
//
// These give wrong code. Each is an optional step of the same name, so blame can find it:
//   fold        `add` of two scalar constants is one too large
//   overflow    `sadd.overflow` gives the flag of `uadd.overflow`
//   nand        `atomicrmw nand` is `and`
//   sub-swap    `sub` has its operands exchanged
//   ashr        `ashr` is `lshr`
//   smin        `smin` is `umin`
//   xor-const   `xor` with a constant second operand is `or`
//   icmp-slt    `icmp slt` is `sle`
//   icmp-ugt    `icmp ugt` is `sgt`
//
// These are right on one thread. The first three strike `atomicrmw` add, sub, and, or and xor:
//   cas-once        a compare-and-swap that is not retried
//   cas-stale       one that is retried with the new value of its first try
//   load-op-store   an atomic load, the op, and an atomic store
//   wide-update     such an update of a byte is a plain one of two bytes
//   wide-store      so is an atomic store of a byte
//   weak-store      every atomic store is a plain `mov`
//   no-fence        fences are dropped
//   split-load      an atomic load of 128 bits is two of 64
//   hoist-load      an atomic load from a global is moved to the entry block
//   no-lock         `lock` prefixes are taken out of the machine code; this is no step
//
// These strike where a function holds `mul`, or the op named as in `run-crash=udiv`; with `ret`,
// they always do. The first four are optional steps too:
//   compiler-crash, compiler-hang   SIGSEGV, and a loop that uses CPU time
//   run-crash, run-hang             the same, when the op is reached
//   clobber                         r15 is overwritten there (needs a native base)
//   unsupported
//
// Other options:
//   base=[SPEC]   the engine that is wrapped; native:O0 by default
//   family=NAME   "faulty" by default
//   codegen       no fault is an optional step, so blame falls on the code generator
namespace lockstep::oracle {

/// The built-in kinds, and `faulty`.
EngineRegistry faultyRegistry();

} // namespace lockstep::oracle
