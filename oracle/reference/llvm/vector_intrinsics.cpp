// The intrinsics that move, count or combine lanes.

#include "oracle/reference/llvm/intrinsics.h"

#include <llvm/ADT/StringSwitch.h>

namespace lockstep::oracle {
namespace {

Operand reduceLanes(Emitter &out, const IntrinsicCall &call, Operation step) {
  const Operand vector = call.arguments.back();
  const bool hasStart = call.arguments.size() == 2;
  Operand total = hasStart ? call.arguments.front() : vector.element(0);
  // A lone float is combined with itself, as a NaN counts as computed even then.
  const bool takesFirstAgain = hasStart || (vector.type.isFloat() && vector.type.lanes() == 1);
  for (unsigned lane = takesFirstAgain ? 0 : 1; lane < vector.type.lanes(); ++lane) {
    total = out.apply(step, {total, vector.element(lane)}, call.math);
  }
  return total;
}

/// Which lane takes which of the input's is the target's choice, so only one lane is ever known.
Operand reducePartly(Emitter &out, const IntrinsicCall &call) {
  Operand total = call.arguments[0];
  const Operand input = call.arguments[1];
  const bool isFloat = call.type.isFloat();
  for (unsigned first = 0; first < input.type.size(); first += call.type.size()) {
    total = out.apply(isFloat ? Operation::FAdd : Operation::Add,
                      {total, {input.place + first, call.type}}, isFloat ? kReassociate : 0);
  }
  const bool isKnown = call.type.lanes() == 1 || out.decoding().choices == Choices::Made;
  return isKnown ? total : out.poison(call.type);
}

/// The lanes from `start` on, of two vectors in a row.
Operand spliceLanes(Emitter &out, const IntrinsicCall &call, uint64_t start) {
  const unsigned count = call.type.lanes();
  return out.eachLane(call.type, [&](unsigned lane) {
    const uint64_t index = start + lane;
    return start > count ? out.poison(call.type.element())
                         : call.arguments[index / count].element(index % count);
  });
}

/// The index of a scalable part counts in units of `vscale`.
uint64_t partIndex(Emitter &out, const IntrinsicCall &call, const llvm::Value &part) {
  const uint64_t scale =
      llvm::isa<llvm::ScalableVectorType>(part.getType()) ? out.types().vscale() : 1;
  return call.immediate(call.arguments.size() - 1) * scale;
}

Operand extractPart(Emitter &out, const IntrinsicCall &call) {
  const Operand whole = call.arguments[0];
  const uint64_t first = partIndex(out, call, call.call);
  return first + call.type.lanes() > whole.type.lanes()
             ? out.poison(call.type)
             : Operand{whole.element(first).place, call.type};
}

Operand insertPart(Emitter &out, const IntrinsicCall &call) {
  const Operand part = call.arguments[1];
  const uint64_t first = partIndex(out, call, *call.call.getArgOperand(1));
  if (first + part.type.lanes() > call.type.lanes()) {
    return out.poison(call.type);
  }
  return out.eachLane(call.type, [&](unsigned lane) {
    return lane - first < part.type.lanes() ? part.element(lane - first)
                                            : call.arguments[0].element(lane);
  });
}

Operand deinterleave(Emitter &out, const IntrinsicCall &call) {
  const Operand source = call.arguments[0];
  const unsigned count = call.type.lanes();
  const unsigned factor = source.type.lanes() / count;
  return out.eachLane(source.type, [&](unsigned lane) {
    return source.element(lane % count * factor + lane / count);
  });
}

Operand compress(Emitter &out, const IntrinsicCall &call) {
  const Operand mask = out.settled(call.arguments[1]);
  Operand result = call.arguments[2];
  Operand position = out.number(kI32, 0);
  for (unsigned lane = 0; lane < call.type.lanes(); ++lane) {
    const Operand inserted =
        out.apply(Operation::InsertElement, {result, call.arguments[0].element(lane), position});
    result = out.select(mask.element(lane), inserted, result);
    position =
        out.apply(Operation::Add, {position, out.resize(mask.element(lane), kI32.bits(), false)});
  }
  return result;
}

Operand countLeadingZeroLanes(Emitter &out, const IntrinsicCall &call) {
  const Operand source = call.arguments[0];
  const Operand isSet = out.compare(Predicate::Ne, source, out.number(source.type, 0));
  const unsigned lanes = source.type.lanes();
  Operand count = call.immediate(1) != 0 ? out.poison(call.type) : out.number(call.type, lanes);
  for (unsigned lane = lanes; lane-- != 0;) {
    count = out.select(isSet.element(lane), out.number(call.type, lane), count);
  }
  if (out.decoding().choices == Choices::Made) {
    return count;
  }
  // The LangRef does not say what poison past the first set lane does. LLVM's vectoriser takes it
  // for harmless and its code generator does not, so any result is right.
  Operand zero = out.number(call.type, 0);
  for (unsigned lane = 0; lane < lanes; ++lane) {
    zero =
        out.apply(Operation::And, {zero, out.resize(isSet.element(lane), call.type.bits(), false)});
  }
  return out.apply(Operation::Xor, {count, out.apply(Operation::Freeze, {zero})});
}

Operand lastActiveLane(Emitter &out, const IntrinsicCall &call) {
  Operand last = call.arguments[2];
  for (unsigned lane = 0; lane < call.arguments[0].type.lanes(); ++lane) {
    last = out.select(call.arguments[1].element(lane), call.arguments[0].element(lane), last);
  }
  return last;
}

Operand activeLanes(Emitter &out, const IntrinsicCall &call) {
  const unsigned bits = std::max(call.arguments[0].type.bits() + 1, kI32.bits());
  const auto widened = [&](Operand scalar) {
    return out.splat(call.type, out.resize(out.settled(scalar), bits, /*isSigned=*/false));
  };
  const Operand base = widened(call.arguments[0]);
  return out.compare(Predicate::Ult, out.apply(Operation::Add, {base, out.steps(base.type)}),
                     widened(call.arguments[1]));
}

Operand vectorLength(Emitter &out, const IntrinsicCall &call) {
  const Operand left = out.resize(call.arguments[0], kPointerBits, /*isSigned=*/false);
  const uint64_t most = call.immediate(1) * (call.immediate(2) != 0 ? out.types().vscale() : 1);
  return out.resize(out.apply(Operation::UMin, {left, out.number(left.type, most)}),
                    call.type.bits(), /*isSigned=*/false);
}

Lowered lowerPermutation(Emitter &out, const IntrinsicCall &call, llvm::StringRef name) {
  const unsigned count = call.type.lanes();
  if (name == "reverse") {
    return out.eachLane(call.type,
                        [&](unsigned lane) { return call.arguments[0].element(count - 1 - lane); });
  }
  if (name.starts_with("splice") && llvm::isa<llvm::ConstantInt>(call.call.getArgOperand(2))) {
    const int64_t amount =
        llvm::cast<llvm::ConstantInt>(call.call.getArgOperand(2))->getSExtValue();
    if (name == "splice.right") {
      return spliceLanes(out, call, count - amount);
    }
    return spliceLanes(out, call, amount < 0 ? count + amount : amount);
  }
  if (name.starts_with("interleave")) {
    const size_t factor = call.arguments.size();
    return out.eachLane(call.type, [&](unsigned lane) {
      return call.arguments[lane % factor].element(lane / factor);
    });
  }
  if (name.starts_with("deinterleave")) {
    return deinterleave(out, call);
  }
  if (name == "extract" || name == "insert") {
    return name == "extract" ? extractPart(out, call) : insertPart(out, call);
  }
  return name == "compress" ? Lowered(compress(out, call)) : std::nullopt;
}

} // namespace

std::optional<Operation> reductionStep(llvm::StringRef name) {
  using enum Operation;
  // clang-format off
  return llvm::StringSwitch<std::optional<Operation>>(name)
      .Case("add", Add).Case("mul", Mul).Case("and", And).Case("or", Or).Case("xor", Xor)
      .Case("smin", SMin).Case("smax", SMax).Case("umin", UMin).Case("umax", UMax)
      .Case("fadd", FAdd).Case("fmul", FMul).Case("fmin", MinNum).Case("fmax", MaxNum)
      .Case("fminimum", Minimum).Case("fmaximum", Maximum)
      .Default(std::nullopt);
  // clang-format on
}

Lowered lowerVectorIntrinsic(Emitter &out, const IntrinsicCall &call) {
  llvm::StringRef name = call.name;
  name.consume_front("experimental.");
  if (name == "vscale") {
    return out.number(call.type, out.types().vscale());
  }
  if (name == "stepvector") {
    return out.steps(call.type);
  }
  if (name == "get.active.lane.mask") {
    return activeLanes(out, call);
  }
  if (name == "get.vector.length") {
    return vectorLength(out, call);
  }
  if (name == "cttz.elts") {
    return countLeadingZeroLanes(out, call);
  }
  if (!name.consume_front("vector.")) {
    return std::nullopt;
  }
  if (name.consume_front("reduce.")) {
    const std::optional<Operation> step = reductionStep(name);
    return step ? Lowered(reduceLanes(out, call, *step)) : std::nullopt;
  }
  if (name.starts_with("partial.reduce.")) {
    return reducePartly(out, call);
  }
  return name == "extract.last.active" ? lastActiveLane(out, call)
                                       : lowerPermutation(out, call, name);
}

} // namespace lockstep::oracle
