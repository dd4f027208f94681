#include "oracle/reference/executor/overlap_check.h"

#include "backend/ir/bits.h"

#include <cstdint>
#include <utility>

namespace lockstep::oracle {
namespace {

/// How many additions of a number are looked through.
constexpr unsigned kMaxDisplacements = 4;

/// A comparison as `lesser <u greater`, or as the negation of that.
struct Less {
  Place lesser;
  Place greater;
  bool negated = false;
};

/// The addresses of two objects' first bytes, subtracted, plus a number.
struct Distance {
  const Object *minuend = nullptr;
  const Object *subtrahend = nullptr;
  uint64_t displacement = 0;
};

class OverlapCheck {
public:
  OverlapCheck(const Routine &routine, const Memory &memory,
               llvm::function_ref<const Lane &(Place)> laneOf)
      : routine_(routine), definitions_(routine.definitions()), memory_(memory), laneOf_(laneOf) {}

  std::optional<bool> decide(Place test) const {
    switch (opOf(test)) {
    case Operation::ICmp:
      return decideDistance(test);
    case Operation::And:
    case Operation::Or:
      return decideOrders(definitionOf(test).operands[0], definitionOf(test).operands[1],
                          opOf(test) == Operation::And);
    case Operation::Select:
      // `select a, b, false` is an `and`, and `select a, true, b` an `or`.
      if (isBoolean(definitionOf(test).operands[2], false)) {
        return decideOrders(definitionOf(test).operands[0], definitionOf(test).operands[1], true);
      }
      if (isBoolean(definitionOf(test).operands[1], true)) {
        return decideOrders(definitionOf(test).operands[0], definitionOf(test).operands[2], false);
      }
      return std::nullopt;
    default:
      return std::nullopt;
    }
  }

private:
  /// Of a scalar that a computation gives. An empty instruction for any other.
  const Instruction &definitionOf(Place place) const {
    static const Instruction none;
    const auto found = definitions_.find(place);
    return found != definitions_.end() ? routine_.instructions[found->second] : none;
  }
  Operation opOf(Place place) const { return definitionOf(place).computation.op; }

  bool isBoolean(Place value, bool wanted) const {
    return laneOf_(value).isExact() && laneOf_(value).bits == Bits{wanted};
  }

  std::optional<Less> asLess(Place value) const {
    if (opOf(value) != Operation::ICmp || definitionOf(value).computation.width() != kPointerBits) {
      return std::nullopt;
    }
    const Place left = definitionOf(value).operands[0];
    const Place right = definitionOf(value).operands[1];
    switch (definitionOf(value).computation.predicate) {
    case Predicate::Ult:
      return Less{left, right, false};
    case Predicate::Ugt:
      return Less{right, left, false};
    case Predicate::Uge:
      return Less{left, right, true};
    case Predicate::Ule:
      return Less{right, left, true};
    default:
      return std::nullopt;
    }
  }

  /// The object that a value points into, if no other can share its bytes.
  const Object *storageOf(Place pointer) const {
    const Object *object = memory_.find(laneOf_(pointer).object);
    const bool inUse = object != nullptr && !object->dead && !object->hidden;
    return inUse && !object->cells.empty() ? object : nullptr;
  }

  /// The two objects, lower first, that lie in that order if `value` is `answer`.
  std::optional<std::pair<const Object *, const Object *>> impliedOrder(Place value,
                                                                        bool answer) const {
    const std::optional<Less> less = asLess(value);
    if (!less || less->negated == answer || !memory_.isInBounds(laneOf_(less->lesser)) ||
        !memory_.isInBounds(laneOf_(less->greater))) {
      return std::nullopt;
    }
    const Object *lower = storageOf(less->lesser);
    const Object *upper = storageOf(less->greater);
    if (lower == nullptr || upper == nullptr || lower == upper) {
      return std::nullopt;
    }
    return std::pair(lower, upper);
  }

  /// The whole is `answer` only if both parts are, and they cannot be if they need opposite orders.
  std::optional<bool> decideOrders(Place one, Place other, bool answer) const {
    const auto first = impliedOrder(one, answer);
    const auto second = impliedOrder(other, answer);
    if (first && second && first->first == second->second && first->second == second->first) {
      return !answer;
    }
    return std::nullopt;
  }

  std::optional<Distance> asDistance(Place value) const {
    uint64_t displacement = 0;
    for (unsigned depth = 0; depth <= kMaxDisplacements; ++depth) {
      const Operation op = opOf(value);
      if (op != Operation::Add && op != Operation::Sub) {
        break;
      }
      const Place left = definitionOf(value).operands[0];
      const Place right = definitionOf(value).operands[1];
      const auto leftBits = static_cast<uint64_t>(laneOf_(left).bits);
      const auto rightBits = static_cast<uint64_t>(laneOf_(right).bits);
      if (laneOf_(right).isExact()) {
        displacement += op == Operation::Add ? rightBits : -rightBits;
        value = left;
      } else if (op == Operation::Add && laneOf_(left).isExact()) {
        displacement += leftBits;
        value = right;
      } else if (op == Operation::Sub) {
        return Distance{storageOf(left), storageOf(right), displacement + leftBits - rightBits};
      }
    }
    return std::nullopt;
  }

  std::optional<bool> decideDistance(Place test) const {
    const std::optional<Less> less = asLess(test);
    if (!less) {
      return std::nullopt;
    }
    // `limit < distance` is the negation of `distance < limit + 1`.
    const bool turned = laneOf_(less->lesser).isExact();
    const Lane &limit = laneOf_(turned ? less->lesser : less->greater);
    const std::optional<Distance> distance = asDistance(turned ? less->greater : less->lesser);
    if (!limit.isExact() || !distance || distance->minuend == nullptr ||
        distance->subtrahend == nullptr || distance->minuend == distance->subtrahend) {
      return std::nullopt;
    }
    // The distance is never strictly between these two, or the objects would overlap.
    const ir::SignedBits displacement = static_cast<int64_t>(distance->displacement);
    const ir::SignedBits gapStart = displacement - distance->minuend->cells.size();
    const ir::SignedBits gapEnd = displacement + distance->subtrahend->cells.size();
    if (gapStart >= 0 || gapEnd < static_cast<ir::SignedBits>(limit.bits + (turned ? 1 : 0))) {
      return std::nullopt;
    }
    return less->negated != turned;
  }

  const Routine &routine_;
  const llvm::DenseMap<Place, uint32_t> &definitions_;
  const Memory &memory_;
  llvm::function_ref<const Lane &(Place)> laneOf_;
};

} // namespace

std::optional<bool> decideOverlapCheck(const Routine &routine, Place test, const Memory &memory,
                                       llvm::function_ref<const Lane &(Place)> laneOf) {
  return OverlapCheck(routine, memory, laneOf).decide(test);
}

} // namespace lockstep::oracle
