#pragma once

#include "backend/ir/body.h"
#include "backend/ir/try.h"

#include <lockstep/builder.h>

#include <array>
#include <cstdint>
#include <random>

namespace lockstep::samples {

/// `Lowered` is full of what the legaliser must rewrite: `i128` adds, guards and atomic loops.
enum class Flow : uint8_t { Straight, Branchy, Lowered };

/// One function of integer arithmetic and memory accesses, in which every value is used.
class Workload {
public:
  // NOLINTNEXTLINE(bugprone-random-generator-seed): every engine must get the same function.
  Workload(Module &module, FunctionId function)
      : builder_(module, function, BuilderOptions::verbatim()) {
    for (size_t index = 0; index < live_.size(); ++index) {
      live_[index] = builder_.load(kI64, cell(index));
    }
  }

  Result<void> build(Flow flow, uint32_t size) {
    const ir::Body &body = builder_.module().body(builder_.function());
    // Storing the results takes two instructions each.
    while (body.instructionCount() + 2 * live_.size() < size) {
      Value &target = live_[random_() % live_.size()];
      if (flow == Flow::Straight || random_() % 4 != 0) {
        target = step(target);
      } else {
        target = flow == Flow::Branchy ? diamond(target) : lowered(target);
      }
    }
    for (size_t index = 0; index < live_.size(); ++index) {
      builder_.store(live_[index], cell(index));
    }
    builder_.ret();
    return builder_.finish();
  }

private:
  Value cell(size_t index) {
    return builder_.ptrAdd(builder_.argument(0), builder_.constant(kI64, index), sizeof(uint64_t));
  }

  Value other(Value x) {
    const Value y = live_[random_() % live_.size()];
    return y == x ? builder_.constant(kI64, random_() | 1U) : y;
  }

  Value step(Value x) {
    constexpr std::array kOps = {Op::Add, Op::Sub, Op::Mul, Op::Xor, Op::Add, Op::Or};
    const Op op = kOps[random_() % kOps.size()];
    return builder_.emit(op, {x, other(x)});
  }

  Value diamond(Value x) {
    const std::array arms = {builder_.createBlock(), builder_.createBlock()};
    const Block join = builder_.createBlock();
    builder_.condBr(builder_.icmp(Predicate::Slt, x, other(x)), arms[0], arms[1]);
    builder_.setBlock(join);
    const Value merged = builder_.phi(kI64);
    for (const Block arm : arms) {
      builder_.setBlock(arm);
      builder_.addIncoming(merged, step(x), arm);
      builder_.br(join);
    }
    builder_.setBlock(join);
    return merged;
  }

  Value lowered(Value x) {
    switch (random_() % 3) {
    case 0:
      return wideSum(x);
    case 1:
      builder_.guard(builder_.icmp(Predicate::Slt, x, other(x)), handler(), 0, {x, other(x)});
      return x;
    default:
      return builder_.atomicRmw(RmwOp::UMax, cell(0), x, Ordering::SeqCst);
    }
  }

  Value handler() { return builder_.load(kPtr, cell(live_.size())); }

  Value wideSum(Value x) {
    const Value wide = builder_.load(kI128, cell(random_() % (live_.size() - 1)));
    const Value sum = builder_.add(wide, builder_.zext(x, kI128));
    return builder_.trunc(builder_.lshr(sum, builder_.constant(kI128, 1)), kI64);
  }

  Builder builder_;
  std::array<Value, 8> live_;
  std::minstd_rand random_;
};

/// A module whose one function, `f`, has about `size` instructions.
inline Result<Module> makeWorkload(Flow flow, uint32_t size) {
  Module module;
  const FunctionId function = module.addFunction("f", {.params = {kPtr}});
  LOCKSTEP_TRY(Workload(module, function).build(flow, size));
  return module;
}

} // namespace lockstep::samples
