#include "generators/promise/sightings.h"

#include "backend/ir/bits.h"
#include "generators/values/number_pool.h"
#include "oracle/case/llvm_case.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Module.h>

#include <algorithm>
#include <tuple>

namespace lockstep::generators {
namespace {

/// The fewer, the more there is to promise, and the fewer other calls keep the promises.
constexpr std::array kWatchedCalls = {4U, 8U, 8U, 16U, 32U};
constexpr uint64_t kMaxPromisedAlignment = 64;

using Sightings = llvm::DenseMap<const llvm::Value *, Sighting>;

void noteRoom(const oracle::Case &subject, const oracle::Call &call, Sightings &sightings) {
  const llvm::Function &function = oracle::functionAt(subject.llvm->module(), call.function);
  // An argument with several parts would put the others out of step.
  if (!function.use_empty() || function.arg_size() != call.arguments.size()) {
    return;
  }
  for (const llvm::Argument &argument : function.args()) {
    if (const oracle::Datum &datum = call.arguments[argument.getArgNo()]; datum.base) {
      const Bits size = subject.module.global(datum.base).bytes.size();
      const auto room = static_cast<uint64_t>(size - std::min(size, datum.lanes[0]));
      uint64_t &least = sightings[&argument].room;
      least = least == 0 ? room : std::min(least, room);
    }
  }
}

} // namespace

void Sighting::addInteger(unsigned width, Bits number) {
  const std::array orders = {number, number ^ ir::signBit(width)};
  for (size_t order = 0; order < orders.size(); ++order) {
    least_[order] = std::min(least_[order], orders[order]);
    greatest_[order] = std::max(greatest_[order], orders[order]);
  }
  everOne_ |= number;
  everZero_ |= ~number;
}

void Sighting::add(const llvm::Type &type, std::span<const oracle::Lane> lanes) {
  const llvm::Type &scalar = *type.getScalarType();
  const unsigned width = scalar.getScalarSizeInBits();
  for (const oracle::Lane &lane : lanes) {
    undefined_ = undefined_ || lane.isUndefOrPoison();
    if (lane.poison) {
      continue;
    }
    seen_ = true;
    if (scalar.isPointerTy() && lane.unspecified == 0) {
      plainAddress_ = plainAddress_ || lane.object == 0;
      everOne_ |= lane.bits | Bits{1} << lane.alignmentBits;
    } else if (scalar.isFloatingPointTy() && (lane.anyNan || lane.isExact())) {
      classes_ |=
          lane.anyNan
              ? llvm::fcNan
              : llvm::APFloat(scalar.getFltSemantics(), numberFrom(lane.bits, width)).classify();
    } else if (scalar.isIntegerTy() && width <= kMaxIntegerBits && lane.isExact()) {
      addInteger(width, lane.bits);
    } else {
      unknown_ = true;
    }
  }
}

llvm::ConstantRange Sighting::range(unsigned width, bool isSigned) const {
  const Bits flip = isSigned ? ir::signBit(width) : 0;
  const size_t order = isSigned ? 1 : 0;
  return llvm::ConstantRange::getNonEmpty(numberFrom(least_[order] ^ flip, width),
                                          numberFrom(greatest_[order] ^ flip, width) + 1);
}

llvm::KnownBits Sighting::bits(unsigned width) const {
  llvm::KnownBits known(width);
  known.Zero = numberFrom(~everOne_ & ir::lowMask(width), width);
  known.One = numberFrom(~everZero_ & ir::lowMask(width), width);
  return known;
}

uint64_t Sighting::alignment() const {
  const uint64_t low = static_cast<uint64_t>(everOne_) | kMaxPromisedAlignment;
  return low & -low;
}

std::vector<std::vector<Sighting>>
watchSomeCalls(const oracle::Case &subject, const oracle::ReferenceLimits &limits, Random &random) {
  std::vector<const oracle::Call *> calls;
  calls.reserve(subject.calls.size());
  for (const oracle::Call &call : subject.calls) {
    calls.push_back(&call);
  }
  random.shuffle(calls);
  Sightings sightings;
  const oracle::LlvmObserver observer = [&](const oracle::Observed &observed) {
    sightings[&observed.value].add(*observed.value.getType(), observed.lanes);
  };
  oracle::Reference reference(subject, limits);
  std::vector<uint32_t> left(subject.module.functionCount(), random.pick(kWatchedCalls));
  for (const oracle::Call *call : calls) {
    if (uint32_t &wanted = left[call->function.index]; wanted > 0) {
      --wanted;
      std::ignore = reference.run(*call, observer);
      noteRoom(subject, *call, sightings);
    }
  }
  std::vector<std::vector<Sighting>> byFunction;
  for (const llvm::Function &function : subject.llvm->module()) {
    std::vector<Sighting> &own = byFunction.emplace_back();
    for (const llvm::Value *value : valuesOf(function)) {
      own.push_back(sightings.lookup(value));
    }
  }
  return byFunction;
}

} // namespace lockstep::generators
