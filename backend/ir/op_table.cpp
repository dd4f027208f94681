#include "backend/ir/op_table.h"

#include <algorithm>
#include <utility>

namespace lockstep::ir {
namespace {

struct PredicateInfo {
  std::string_view name;
  Predicate swapped;
  Predicate inverted;
};

const PredicateInfo &infoOf(Predicate predicate) {
  using enum Predicate;
  static constexpr auto kTable = std::to_array<PredicateInfo>({
      // clang-format off
      {"", None, None},
      {"eq", Eq, Ne},      {"ne", Ne, Eq},
      {"ult", Ugt, Uge},   {"ule", Uge, Ugt},   {"ugt", Ult, Ule},   {"uge", Ule, Ult},
      {"slt", Sgt, Sge},   {"sle", Sge, Sgt},   {"sgt", Slt, Sle},   {"sge", Sle, Slt},
      {"false", FFalse, FTrue},
      {"oeq", FOeq, FUne}, {"ogt", FOlt, FUle}, {"oge", FOle, FUlt}, {"olt", FOgt, FUge},
      {"ole", FOge, FUgt}, {"one", FOne, FUeq}, {"ord", FOrd, FUno},
      {"uno", FUno, FOrd}, {"ueq", FUeq, FOne}, {"ugt", FUlt, FOle}, {"uge", FUle, FOlt},
      {"ult", FUgt, FOge}, {"ule", FUge, FOgt}, {"une", FUne, FOeq},
      {"true", FTrue, FFalse},
      // clang-format on
  });
  return kTable[std::to_underlying(predicate)];
}

template <auto First, auto Last> constexpr auto enumerators() {
  std::array<decltype(First), std::to_underlying(Last) - std::to_underlying(First) + 1> all{};
  for (size_t index = 0; index < all.size(); ++index) {
    all[index] = static_cast<decltype(First)>(std::to_underlying(First) + index);
  }
  return all;
}

constexpr auto kIntegerPredicates = enumerators<Predicate::Eq, Predicate::Sge>();
constexpr auto kFloatPredicates = enumerators<Predicate::FFalse, Predicate::FTrue>();
constexpr auto kRmwOps = enumerators<RmwOp::Xchg, RmwOp::FMin>();
constexpr auto kRmwOrderings = enumerators<Ordering::Monotonic, Ordering::SeqCst>();
constexpr auto kFenceOrderings = enumerators<Ordering::Acquire, Ordering::SeqCst>();
constexpr std::array kLoadOrderings{Ordering::Unordered, Ordering::Monotonic, Ordering::Acquire,
                                    Ordering::SeqCst};
constexpr std::array kStoreOrderings{Ordering::Unordered, Ordering::Monotonic, Ordering::Release,
                                     Ordering::SeqCst};

constexpr std::array kSingleFlags{kInBounds, kNuw,      kNsw,     kExact,   kDisjoint,
                                  kNonNeg,   kSameSign, kNonZero, kVolatile};
constexpr auto kFlagNames = std::to_array<std::string_view>(
    {"inbounds", "nuw", "nsw", "exact", "disjoint", "nneg", "samesign", "nonzero", "volatile"});
static_assert(kSingleFlags.size() == kFlagNames.size());

constexpr auto kRmwNames =
    std::to_array<std::string_view>({"", "xchg", "add", "sub", "and", "nand", "or", "xor", "max",
                                     "min", "umax", "umin", "fadd", "fsub", "fmax", "fmin"});
constexpr auto kOrderingNames = std::to_array<std::string_view>(
    {"", "unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"});

constexpr auto kOpsByName = [] {
  auto sorted = kOpTable;
  std::ranges::sort(sorted, {}, &OpInfo::name);
  return sorted;
}();

} // namespace

std::optional<Op> findOp(std::string_view name) {
  const auto *found = std::ranges::lower_bound(kOpsByName, name, {}, &OpInfo::name);
  if (found == kOpsByName.end() || found->name != name || !found->isInstruction()) {
    return std::nullopt;
  }
  return found->op;
}

std::span<const Predicate> integerPredicates() { return kIntegerPredicates; }
std::span<const Predicate> floatPredicates() { return kFloatPredicates; }
std::span<const RmwOp> rmwOps() { return kRmwOps; }
std::span<const Flags> singleFlags() { return kSingleFlags; }
std::span<const Ordering> failureOrderings() { return std::span(kLoadOrderings).subspan(1); }

std::span<const Ordering> orderingsFor(Op op) {
  switch (shapeOf(op)) {
  case Shape::AtomicLoad:
    return kLoadOrderings;
  case Shape::AtomicStore:
    return kStoreOrderings;
  case Shape::AtomicRmw:
  case Shape::CmpXchg:
  case Shape::CmpXchgPair:
    return kRmwOrderings;
  case Shape::Fence:
    return kFenceOrderings;
  default:
    return {};
  }
}

Predicate swapped(Predicate predicate) { return infoOf(predicate).swapped; }
Predicate inverted(Predicate predicate) { return infoOf(predicate).inverted; }

std::string_view nameOf(Predicate predicate) { return infoOf(predicate).name; }
std::string_view nameOf(RmwOp rmw) { return kRmwNames[std::to_underlying(rmw)]; }
std::string_view nameOf(Ordering ordering) { return kOrderingNames[std::to_underlying(ordering)]; }

std::string_view nameOfFlag(Flags flag) {
  const auto *found = std::ranges::find(kSingleFlags, flag);
  return found == kSingleFlags.end() ? "an unknown flag" : kFlagNames[found - kSingleFlags.begin()];
}

} // namespace lockstep::ir
