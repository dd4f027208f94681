#include "backend/ir/bits.h"
#include "backend/ir/body.h"
#include "backend/ir/float_bits.h"
#include "backend/ir/try.h"
#include "oracle/formats/import/body_importer.h"
#include "oracle/formats/llvm/op_mapping.h"
#include "oracle/system/linked_release.h"

#include <llvm/ADT/FloatingPointMode.h>
#include <llvm/IR/IntrinsicInst.h>

#include <algorithm>
#include <array>

namespace lockstep::oracle {
namespace {

namespace intrinsics = llvm::Intrinsic;

/// Those that only inform an optimiser or a debugger.
bool isHint(const llvm::CallInst &source) {
  switch (source.getIntrinsicID()) {
  case intrinsics::assume:
  case intrinsics::dbg_assign:
  case intrinsics::dbg_declare:
  case intrinsics::dbg_label:
  case intrinsics::dbg_value:
  case intrinsics::donothing:
  case intrinsics::experimental_noalias_scope_decl:
  case intrinsics::prefetch:
  case intrinsics::sideeffect:
  case intrinsics::var_annotation:
    return true;
  // The reference rejects a call that gets as far as the `unreachable`.
  case intrinsics::trap:
  case intrinsics::ubsantrap:
    return llvm::isa<llvm::UnreachableInst>(source.getNextNode());
  // Ours mark only slots. Without its markers, memory is live for longer.
  case intrinsics::lifetime_start:
  case intrinsics::lifetime_end: {
    const auto *memory =
        llvm::dyn_cast<llvm::AllocaInst>(source.getArgOperand(source.arg_size() - 1));
    return memory == nullptr || !memory->isStaticAlloca();
  }
  default:
    // By name, as LLVM 19 has no number for it.
    return source.getCalledFunction()->getName() == "llvm.fake.use";
  }
}

std::optional<Op> opOf(intrinsics::ID id) {
  if (id == intrinsics::memcpy_inline) {
    return Op::MemCpy;
  }
  return id == intrinsics::memset_inline ? Op::MemSet : kIntrinsics.fromLlvm(id);
}

/// The value of an argument that LLVM requires to be a constant.
uint64_t immediate(const llvm::CallInst &source, unsigned position) {
  return llvm::cast<llvm::ConstantInt>(source.getArgOperand(position))->getZExtValue();
}

std::unexpected<Error> unsupportedIntrinsic(const llvm::CallInst &source) {
  return notSupported("the intrinsic @" + source.getCalledFunction()->getName().str());
}

/// The floats of one class, by their bit patterns.
struct FloatClass {
  llvm::FPClassTest positive;
  llvm::FPClassTest negative;
  Bits smallest;
  Bits largest;
};

std::array<FloatClass, 3> nonZeroClasses(Type type) {
  const Bits normal = Bits{1} << ir::mantissaBits(type);
  const Bits infinity = ir::infinityBits(type);
  return {{{llvm::fcPosSubnormal, llvm::fcNegSubnormal, 1, normal - 1},
           {llvm::fcPosNormal, llvm::fcNegNormal, normal, infinity - 1},
           {llvm::fcPosInf, llvm::fcNegInf, infinity, infinity}}};
}

} // namespace

Result<BodyImporter::Values> BodyImporter::call(const llvm::CallInst &source) {
  if (source.isInlineAsm()) {
    return notSupported("inline assembly");
  }
  const llvm::Function *direct = source.getCalledFunction();
  if (direct != nullptr && direct->isIntrinsic()) {
    return intrinsic(source);
  }
  if (source.hasOperandBundles()) {
    return notSupported("an operand bundle");
  }
  const Value callee = LOCKSTEP_TRY(operand(*source.getCalledOperand()))[0];
  // A direct call has its callee's attributes, whether it repeats them or not.
  const Signature signature = LOCKSTEP_TRY(
      module_.signature(source.getFunctionType(),
                        direct != nullptr ? direct->getAttributes() : source.getAttributes(),
                        source.getCallingConv()));
  for (unsigned i = source.getFunctionType()->getNumParams(); i < source.arg_size(); ++i) {
    if (source.isByValArgument(i)) {
      return notSupported("a struct among the extra arguments of a variadic call");
    }
  }
  std::vector<Value> arguments;
  for (const Values &argument : LOCKSTEP_TRY(operands(source.args()))) {
    arguments.insert(arguments.end(), argument.begin(), argument.end());
  }
  const Value result = builder_.call(builder_.module().addSignature(signature), callee, arguments,
                                     kTailKinds.fromLlvm(source.getTailCallKind()).value());
  return resultsOf(result, signature.results.size());
}

Result<BodyImporter::Values> BodyImporter::intrinsic(const llvm::CallInst &source) {
  if (isHint(source)) {
    return Values{};
  }
  Values arguments;
  for (const llvm::Use &use : source.args()) {
    if (use->getType()->isMetadataTy() || use->getType()->isTokenTy()) {
      return unsupportedIntrinsic(source);
    }
    const Values argument = LOCKSTEP_TRY(operand(*use));
    if (argument.size() != 1) {
      return unsupportedIntrinsic(source);
    }
    arguments.push_back(argument[0]);
  }
  const std::optional<Op> op = opOf(source.getIntrinsicID());
  return op ? mappedIntrinsic(*op, source, arguments) : expandedIntrinsic(source, arguments);
}

Result<BodyImporter::Values> BodyImporter::mappedIntrinsic(Op op, const llvm::CallInst &source,
                                                           Values arguments) {
  Details details;
  if (const Flags flag = ir::info(op).allowedFlags; flag != kNoFlags) {
    arguments.pop_back();
    details.flags = immediate(source, arguments.size()) != 0 ? flag : kNoFlags;
  }
  if (kLifetimeHasSize && source.isLifetimeStartOrEnd()) {
    arguments.erase(arguments.begin());
  }
  if (llvm::isa<llvm::MemIntrinsic>(source)) {
    llvm::Align alignment = source.getParamAlign(0).valueOrOne();
    if (op != Op::MemSet) {
      alignment = std::min(alignment, source.getParamAlign(1).valueOrOne());
    }
    details.alignment = accessAlignment(alignment);
    arguments[2] = builder_.resize(arguments[2], kI64, Extension::Zero);
  }
  const Parts parts = LOCKSTEP_TRY(module_.parts(source.getType()));
  if (op == Op::Frexp && parts[1].type.element() != kI32) {
    return unsupportedIntrinsic(source);
  }
  const Value result = builder_.emit(op, arguments, details, parts.empty() ? kVoid : parts[0].type);
  return resultsOf(result, parts.size());
}

Result<BodyImporter::Values> BodyImporter::expandedIntrinsic(const llvm::CallInst &source,
                                                             const Values &arguments) {
  const intrinsics::ID id = source.getIntrinsicID();
  const Type type = ModuleImporter::type(source.getType()).value_or(kVoid);
  switch (id) {
  case intrinsics::expect:
  case intrinsics::expect_with_probability:
  case intrinsics::arithmetic_fence:
  case intrinsics::launder_invariant_group:
  case intrinsics::strip_invariant_group:
    return Values{arguments[0]};
  // LLVM may always answer these two with "unknown".
  case intrinsics::is_constant:
    return Values{builder_.boolean(false)};
  case intrinsics::objectsize:
    return Values{builder_.integer(type, immediate(source, 1) != 0 ? 0 : -1)};
  // LLVM may round once or twice, and baseline x86-64 rounds twice.
  case intrinsics::fmuladd:
    return Values{builder_.fadd(builder_.fmul(arguments[0], arguments[1]), arguments[2])};
  case intrinsics::scmp:
  case intrinsics::ucmp: {
    const Predicate greater = id == intrinsics::scmp ? Predicate::Sgt : Predicate::Ugt;
    const Value above = builder_.zext(builder_.icmp(greater, arguments[0], arguments[1]), type);
    const Value below = builder_.zext(builder_.icmp(greater, arguments[1], arguments[0]), type);
    return Values{builder_.sub(above, below)};
  }
  case intrinsics::is_fpclass:
    return Values{isInClasses(arguments[0], immediate(source, 1))};
  case intrinsics::ptrmask: {
    const Value address = builder_.ptrToInt(arguments[0], kI64);
    const Value cleared = builder_.bitAnd(address, builder_.bitNot(arguments[1]));
    return Values{builder_.ptrAdd(arguments[0], builder_.neg(cleared))};
  }
  case intrinsics::load_relative: {
    const Value base = arguments[0];
    if (module_.isWidenedTable(*source.getArgOperand(0))) {
      return Values{builder_.load(kPtr, builder_.ptrAdd(base, index(arguments[1]), 2))};
    }
    const Value distance = builder_.load(kI32, builder_.ptrAdd(base, index(arguments[1])));
    return Values{builder_.ptrAdd(base, distance)};
  }
  default:
    return unsupportedIntrinsic(source);
  }
}

/// Compares as floats where it can, because the bits of a computed NaN are unspecified.
Value BodyImporter::isInClasses(Value x, uint64_t classes) {
  const Type type = builder_.typeOf(x);
  const Type pattern = type.withElement(Type::integer(type.bits()));
  const Bits sign = ir::signBit(type.bits());
  const auto compare = [&](Predicate predicate, Bits bits) {
    return builder_.fcmp(predicate, x, builder_.constant(type, bits));
  };
  Value result = builder_.constant(type.withElement(kI1), 0);
  const auto acceptBetween = [&](llvm::FPClassTest test, Bits low, Bits high) {
    if ((classes & test) != 0) {
      const Value notBelow = compare(Predicate::FOge, low);
      result = builder_.bitOr(result, builder_.bitAnd(notBelow, compare(Predicate::FOle, high)));
    }
  };
  // Two classes that compare alike, and that one bit tells apart.
  const auto acceptTwins = [&](Predicate predicate, uint64_t withBit, uint64_t without, Bits bit) {
    const uint64_t wanted = classes & (withBit | without);
    if (wanted == 0) {
      return;
    }
    Value matches = compare(predicate, 0);
    if (wanted != (withBit | without)) {
      const Value masked =
          builder_.bitAnd(builder_.bitcast(x, pattern), builder_.constant(pattern, bit));
      const Predicate test = wanted == withBit ? Predicate::Ne : Predicate::Eq;
      matches =
          builder_.bitAnd(matches, builder_.icmp(test, masked, builder_.constant(pattern, 0)));
    }
    result = builder_.bitOr(result, matches);
  };

  acceptTwins(Predicate::FUno, llvm::fcQNan, llvm::fcSNan, Bits{1} << (ir::mantissaBits(type) - 1));
  acceptTwins(Predicate::FOeq, llvm::fcNegZero, llvm::fcPosZero, sign);
  for (const FloatClass &kind : nonZeroClasses(type)) {
    acceptBetween(kind.positive, kind.smallest, kind.largest);
    acceptBetween(kind.negative, sign | kind.largest, sign | kind.smallest);
  }
  return result;
}

} // namespace lockstep::oracle
