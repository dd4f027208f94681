// The intrinsics that access memory or manage the stack.

#include "oracle/case/va_lists.h"
#include "oracle/reference/llvm/intrinsics.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>

namespace lockstep::oracle {
namespace {

Operand addressOfLane(Emitter &out, const LaneAddresses &where, unsigned lane) {
  return where.stride != 0 ? out.offset(where.pointers, lane * where.stride)
                           : where.pointers.element(lane);
}

uint64_t alignmentOfLane(const LaneAddresses &where, unsigned lane) {
  return llvm::MinAlign(where.alignment, lane * where.stride);
}

/// Before release 22, the alignment is an argument that follows the pointer.
Lowered accessMasked(Emitter &out, const IntrinsicCall &call, bool isLoad, bool isContiguous) {
  const unsigned pointer = isLoad ? 0 : 1;
  const bool hasAlignment = call.arguments.size() == 4;
  const ValueType type = isLoad ? call.type : call.arguments[0].type;
  if (type.bits() % kBitsPerByte != 0) {
    return std::nullopt;
  }
  const uint64_t alignment = hasAlignment ? call.immediate(pointer + 1)
                                          : call.call.getParamAlign(pointer).valueOrOne().value();
  const LaneAddresses where{call.arguments[pointer], std::max<uint64_t>(alignment, 1),
                            isContiguous ? type.element().storeSize() : 0};
  const Operand mask = call.arguments[pointer + (hasAlignment ? 2 : 1)];
  if (isLoad && isContiguous && where.alignment > 1 &&
      out.decoding().choices == Choices::LeftOpen) {
    // It is as aligned as the plain load that it may become, even if no lane is chosen.
    out.check(where.pointers, {.noUndef = true, .alignment = where.alignment});
  }
  if (isLoad) {
    return loadLanes(out, where, mask, call.arguments.back(), call.use);
  }
  storeLanes(out, call.arguments[0], where, mask, call.use);
  return Operand{};
}

/// `expandload` and `compressstore` move on only at the lanes that are chosen.
Lowered accessPacked(Emitter &out, const IntrinsicCall &call, bool isLoad) {
  const ValueType type = isLoad ? call.type : call.arguments[0].type;
  if (type.bits() % kBitsPerByte != 0) {
    return std::nullopt;
  }
  Operand next = call.arguments[isLoad ? 0 : 1];
  const Operand mask = out.settled(call.arguments[isLoad ? 1 : 2]);
  const LaneAddresses where{out.eachLane(type.withElement(next.type), [&](unsigned lane) {
    const Operand taken = out.resize(mask.element(lane), kBitsPerByte, /*isSigned=*/false);
    return std::exchange(next, out.offset(next, taken, type.element().storeSize()));
  })};
  if (isLoad) {
    return loadLanes(out, where, mask, call.arguments[2], call.use);
  }
  storeLanes(out, call.arguments[0], where, mask, call.use);
  return Operand{};
}

Lowered updateHistogram(Emitter &out, const IntrinsicCall &call, llvm::StringRef name) {
  const std::optional<Operation> update =
      name == "uadd.sat" ? Operation::UAddSat : reductionStep(name);
  const Operand amount = call.arguments[1];
  for (unsigned lane = 0; update && lane < call.arguments[0].type.lanes(); ++lane) {
    const LaneAddresses bucket{call.arguments[0].element(lane)};
    const Operand isActive = call.arguments[2].element(lane);
    const Operand old = loadLanes(out, bucket, isActive, amount, call.use);
    storeLanes(out, out.apply(*update, {old, amount}), bucket, isActive, call.use);
  }
  return update ? Lowered(Operand{}) : std::nullopt;
}

/// The `align` of each pointer has been checked as any argument's is.
Operand changeBlock(Emitter &out, const IntrinsicCall &call, Operation op) {
  Use use = call.use;
  use.isAtomic = call.name.ends_with(".atomic");
  use.isVolatile = !use.isAtomic && call.immediate(3) != 0;
  const Operand size = out.resize(call.arguments[2], kPointerBits, /*isSigned=*/false);
  out.access(op, {}, {call.arguments[0], call.arguments[1], size}, 1, use).tail =
      call.call.isTailCall() ? TailKind::Hint : TailKind::None;
  return {};
}

Operand maskPointer(Emitter &out, const IntrinsicCall &call) {
  const Operand pointer = out.settled(call.arguments[0]);
  const Operand mask = call.arguments[1];
  const Operand address = out.emit({.op = Operation::PtrToInt, .result = mask.type}, {pointer});
  const Operand change =
      out.apply(Operation::Sub, {out.apply(Operation::And, {address, mask}), address});
  return out.eachLane(call.type, [&](unsigned lane) {
    return out.offset(pointer.element(lane), change.element(lane), 1);
  });
}

Operand markInvariant(Emitter &out, const IntrinsicCall &call, bool starts) {
  const Operand pointer = call.arguments.back();
  const Operand size = call.arguments[call.arguments.size() - 2];
  out.add({.op = Operation::SetInvariant, .immediate = starts ? 1U : 0U}, {pointer, size});
  // The result is only for `invariant.end` to name, and LLVM replaces it by poison.
  return starts ? out.poison(call.type) : Operand{};
}

Lowered lowerStackIntrinsic(Emitter &out, const IntrinsicCall &call) {
  const std::optional<Operation> op = llvm::StringSwitch<std::optional<Operation>>(call.name)
                                          .Case("stacksave", Operation::StackSave)
                                          .Case("stackrestore", Operation::StackRestore)
                                          .Case("lifetime.start", Operation::LifetimeStart)
                                          .Case("lifetime.end", Operation::LifetimeEnd)
                                          .Case("va_start", Operation::VaStart)
                                          .Case("va_copy", Operation::VaCopy)
                                          .Case("va_end", Operation::VaEnd)
                                          .Default(std::nullopt);
  if (!op || (call.name.starts_with("va_") && !hasKnownLists(*call.call.getModule()))) {
    return std::nullopt;
  }
  out.routine().readsVariadics |= *op == Operation::VaStart && call.call.getFunction()->isVarArg();
  const bool isLifetime = call.name.starts_with("lifetime.");
  return out.emit({.op = *op, .result = call.type},
                  isLifetime ? call.arguments.take_back() : call.arguments);
}

} // namespace

bool hasSystemVLists(const llvm::Module &module) {
  const llvm::Triple &triple = llvm::Triple(module.getTargetTriple());
  const llvm::DataLayout &layout = module.getDataLayout();
  return (triple.str().empty() ||
          (triple.getArch() == llvm::Triple::x86_64 && !triple.isOSWindows())) &&
         layout.isLittleEndian() && layout.getPointerSizeInBits() == kPointerBits;
}

bool hasKnownLists(const llvm::Module &module) {
  return hasSystemVLists(module) || hasOpaqueVaLists(module);
}

Operand loadLanes(Emitter &out, const LaneAddresses &where, Operand mask, Operand others, Use use) {
  return out.eachLane(others.type, [&](unsigned lane) {
    const ValueType element = others.type.element();
    const Operand pointer = addressOfLane(out, where, lane);
    const Instruction &load =
        out.access(Operation::LoadIf, element, {pointer, mask.element(lane), others.element(lane)},
                   alignmentOfLane(where, lane), use);
    return Operand{load.result, element};
  });
}

void storeLanes(Emitter &out, Operand values, const LaneAddresses &where, Operand mask, Use use) {
  for (unsigned lane = 0; lane < values.type.lanes(); ++lane) {
    const Operand pointer = addressOfLane(out, where, lane);
    out.access(Operation::StoreIf, {}, {values.element(lane), pointer, mask.element(lane)},
               alignmentOfLane(where, lane), use);
  }
}

Lowered lowerMemoryIntrinsic(Emitter &out, const IntrinsicCall &call) {
  llvm::StringRef name = call.name;
  if (name.consume_front("masked.")) {
    if (name == "expandload" || name == "compressstore") {
      return accessPacked(out, call, name == "expandload");
    }
    return accessMasked(out, call, name == "load" || name == "gather",
                        name == "load" || name == "store");
  }
  if (name.consume_front("experimental.vector.histogram.")) {
    return updateHistogram(out, call, name);
  }
  if (name == "experimental.memset.pattern") {
    const Operand count = out.resize(call.arguments[2], kPointerBits, /*isSigned=*/false);
    out.access(Operation::FillWithPattern, {}, {call.arguments[1], call.arguments[0], count}, 1,
               call.use)
        .computation.immediate = out.types().allocSize(call.call.getArgOperand(1)->getType());
    return Operand{};
  }
  if (name.starts_with("memcpy") || name.starts_with("memmove")) {
    return changeBlock(out, call,
                       name.starts_with("memcpy") ? Operation::MemCpy : Operation::MemMove);
  }
  if (name.starts_with("memset")) {
    return changeBlock(out, call, Operation::MemSet);
  }
  if (name == "invariant.start" || name == "invariant.end") {
    return markInvariant(out, call, name == "invariant.start");
  }
  return name == "ptrmask" ? maskPointer(out, call) : lowerStackIntrinsic(out, call);
}

} // namespace lockstep::oracle
