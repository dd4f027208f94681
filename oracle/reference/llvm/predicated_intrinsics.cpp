// The "vp." intrinsics: another op, on the lanes that a mask and a length leave on.

#include "oracle/reference/llvm/intrinsics.h"
#include "oracle/reference/llvm/operations.h"

#include <llvm/IR/IntrinsicInst.h>

namespace lockstep::oracle {
namespace {

class PredicatedLowering {
public:
  PredicatedLowering(Emitter &out, const IntrinsicCall &call, const llvm::VPIntrinsic &intrinsic,
                     llvm::StringRef name)
      : out_(out), call_(call), intrinsic_(intrinsic), name_(name) {}

  Lowered lower() {
    const std::optional<unsigned> maskIndex =
        llvm::VPIntrinsic::getMaskParamPos(intrinsic_.getIntrinsicID());
    if (name_ == "merge" || name_ == "select") {
      return choose();
    }
    if (!maskIndex || name_ == "splice" || name_.starts_with("cttz.elts") || name_ == "load.ff") {
      return std::nullopt;
    }
    const Operand mask = call_.arguments[*maskIndex];
    enabled_ = out_.select(belowLength(mask.type), mask, out_.number(mask.type, 0));
    if (intrinsic_.getMemoryPointerParam() != nullptr) {
      return accessMemory();
    }
    if (name_.consume_front("reduce.")) {
      return reduce();
    }
    const Lowered all = onAllLanes(call_.arguments.take_front(*maskIndex));
    return all ? Lowered(out_.select(enabled_, *all, out_.poison(call_.type))) : std::nullopt;
  }

private:
  Operand length() const { return call_.arguments.back(); }

  Operand belowLength(ValueType vector) {
    const Operand lengths = out_.splat(vector, length());
    return out_.compare(Predicate::Ult, out_.steps(lengths.type), lengths);
  }

  Operand choose() {
    const Operand chosen = out_.select(call_.arguments[0], call_.arguments[1], call_.arguments[2]);
    return out_.select(belowLength(call_.type), chosen,
                       name_ == "merge" ? call_.arguments[2] : out_.poison(call_.type));
  }

  Lowered accessMemory() {
    const bool isLoad = !call_.type.isVoid();
    const ValueType type = isLoad ? call_.type : call_.arguments[0].type;
    const Operand pointer = call_.arguments[isLoad ? 0 : 1];
    if (type.bits() % kBitsPerByte != 0) {
      return std::nullopt;
    }
    LaneAddresses where{pointer};
    if (name_.starts_with("strided.")) {
      where.pointers = out_.eachLane(type.withElement(pointer.type), [&](unsigned lane) {
        return out_.offset(pointer, call_.arguments[isLoad ? 1 : 2], lane);
      });
    } else if (!pointer.type.isVector()) {
      where.stride = type.element().storeSize();
    }
    if (isLoad) {
      return loadLanes(out_, where, enabled_, out_.poison(type), call_.use);
    }
    storeLanes(out_, call_.arguments[0], where, enabled_, call_.use);
    return Operand{};
  }

  Lowered reduce() {
    const std::optional<Operation> step = reductionStep(name_);
    Operand total = call_.arguments[0];
    for (unsigned lane = 0; step && lane < enabled_.type.lanes(); ++lane) {
      const Operand next = out_.apply(*step, {total, call_.arguments[1].element(lane)}, call_.math);
      total = out_.select(enabled_.element(lane), next, total);
    }
    return step ? Lowered(total) : std::nullopt;
  }

  Operand reverse(Operand vector) {
    return out_.eachLane(call_.type, [&](unsigned lane) {
      const Operand index =
          out_.apply(Operation::Sub, {length(), out_.number(length().type, lane + 1)});
      return out_.emit({.op = Operation::ExtractElement, .result = call_.type.element()},
                       {vector, index});
    });
  }

  Lowered onAllLanes(llvm::ArrayRef<Operand> operands) {
    if (name_ == "reverse" || name_ == "splat") {
      return name_ == "reverse" ? reverse(operands[0]) : out_.splat(call_.type, operands[0]);
    }
    if (const auto *comparison = llvm::dyn_cast<llvm::VPCmpIntrinsic>(&intrinsic_)) {
      return out_.compare(predicateOf(comparison->getPredicate()), operands[0], operands[1]);
    }
    const std::optional<unsigned> opcode = intrinsic_.getFunctionalOpcode();
    const std::optional<Operation> op = opcode ? operationOfOpcode(*opcode) : std::nullopt;
    if (!op) {
      return lowerArithmetic(out_, {call_.call, name_, operands, call_.type, call_.math});
    }
    llvm::SmallVector<Operand> safe(operands);
    if (isDivision(*op)) {
      safe[1] = out_.select(enabled_, safe[1], out_.number(call_.type, 1));
    }
    return out_.emit({.op = *op, .math = call_.math, .result = call_.type}, safe);
  }

  Emitter &out_;
  const IntrinsicCall &call_;
  const llvm::VPIntrinsic &intrinsic_;
  llvm::StringRef name_;
  Operand enabled_;
};

} // namespace

Lowered lowerPredicated(Emitter &out, const IntrinsicCall &call) {
  const auto *intrinsic = llvm::dyn_cast<llvm::VPIntrinsic>(&call.call);
  llvm::StringRef name = call.name;
  name.consume_front("experimental.");
  if (intrinsic == nullptr || !name.consume_front("vp.")) {
    return std::nullopt;
  }
  return PredicatedLowering(out, call, *intrinsic, name).lower();
}

} // namespace lockstep::oracle
