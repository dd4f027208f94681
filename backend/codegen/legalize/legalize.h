#pragma once

#include "backend/codegen/legalize/convention.h"
#include "backend/ir/body.h"

#include <lockstep/module.h>

#include <string_view>

// Legalisation rewrites IR into the subset that selection handles.
//
// Types: i1, i8, i16, i32, i64, f32, f64, ptr, and the 128-bit vectors of i8, i16, i32, i64, f32
// and f64. Signatures hold only these, in an order that the calling convention
// chooses; they keep `signext`, `zeroext`, `byval` and `sret`.
//
// Always selected:
// - on every legal type: leaves, phi, select on an i1, freeze, copy, pi, load, store, call, ret;
// - on i1: and, or, xor, zext and sext from it, trunc to it, br.if;
// - on i8 to i64: add, sub, mul, divisions, logic, shifts, bswap, min, max, abs, the six overflow
//   ops, icmp (pointers too), trunc, zext, sext, switch, load.atomic, store.atomic, cmpxchg and
//   atomicrmw xchg, add and sub;
// - on i32 and i64: fshl, fshr, ctlz, cttz, umul.high, smul.high, sitofp, fptosi;
// - on f32 and f64: fadd, fsub, fmul, fdiv, sqrt, fneg, fabs, copysign, fcmp, fpext, fptrunc;
// - on vectors: and, or, xor, and insertelement and extractelement with a constant index in range;
// - bitcast between two vectors, or between a float and an integer; ptrtoint and inttoptr on i64;
//   ptradd with an i64 index; slot, alloca, stacksave, stackrestore, va.start, fence, pinned.load,
//   pinned.store, bind, br, indirectbr and unreachable.
//
// Any other instruction stays only if the target says that it selects it.
namespace lockstep::codegen {

class Legality {
public:
  explicit Legality(const legalizer::CallingConvention &calls) : calls(calls) {}
  Legality(const Legality &) = delete;
  Legality(Legality &&) = delete;
  Legality &operator=(const Legality &) = delete;
  Legality &operator=(Legality &&) = delete;

  /// Asked about an instruction outside the list above, whose operands and results all have legal
  /// types. It need not be in a block yet.
  ///
  /// A vector comparison has no legal result, so it is asked about, and then kept, as an icmp or
  /// fcmp whose result type is the integer vector of the operands' shape, with all ones in true
  /// lanes. Likewise a vector select is asked about with such a vector as its condition.
  virtual bool selects(const ir::Body &body, Value instruction) const = 0;

  const legalizer::CallingConvention &calls;

protected:
  ~Legality() = default;
};

/// Rewrites a valid module in place, and leaves no unreachable block. It may declare functions that
/// `runtimeFunction` knows. Passes must not make umul.high or smul.high wider than 64 bits.
void legalize(Module &module, const Legality &target);

/// The address of a helper that legalised code calls, or null for any other name.
void *runtimeFunction(std::string_view name);
/// The name under which a linker finds such a helper, or else `name` itself.
std::string_view runtimeLinkName(std::string_view name);

} // namespace lockstep::codegen
