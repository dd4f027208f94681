#include "backend/ir/typing.h"

#include "backend/ir/try.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <string>
#include <utility>
#include <vector>

namespace lockstep::ir {
namespace {

using Typed = Result<ResultTypes>;

constexpr unsigned kWordBits = 64;
constexpr unsigned kTwoBytes = 16;

bool isIndex(Type type) { return type.isScalar() && type.isInteger() && type.bits() <= kWordBits; }
bool isWord(Type type) { return type == kI64 || type == kPtr; }
bool isPromoted(Type type) { return isWord(type) || type == kI32 || type == kF64; }

/// The values that a field of the details may have. It is set exactly when there are choices.
template <typename T> class Choices {
public:
  Choices() = default;
  explicit Choices(std::span<const T> choices) : set_(choices.empty() ? bit(T{}) : 0) {
    for (const T choice : choices) {
      set_ |= bit(choice);
    }
  }

  bool allow(T value) const { return (set_ & bit(value)) != 0; }

private:
  static uint32_t bit(T value) {
    const unsigned number = std::to_underlying(value);
    return number < std::numeric_limits<uint32_t>::digits ? uint32_t{1} << number : 0;
  }

  uint32_t set_ = 0;
};

std::span<const Predicate> predicatesFor(Op op) {
  if (op == Op::ICmp) {
    return integerPredicates();
  }
  return op == Op::FCmp ? floatPredicates() : std::span<const Predicate>{};
}

/// All that an op asks of an instruction apart from types, gathered once.
struct Form {
  std::optional<unsigned> operandCount;
  Choices<Predicate> predicates;
  Choices<RmwOp> rmwOps;
  Choices<Ordering> orderings;
  Choices<Ordering> failureOrderings;
  bool statesType = false;
  bool takesAlignment = false;
  bool takesImmediate = false;
  /// Whether it may do without any details.
  bool mayBeBare = false;
};

Form makeForm(const OpInfo &row) {
  const Op op = row.op;
  const Shape shape = row.shape;
  const bool bare = predicatesFor(op).empty() && orderingsFor(op).empty() && !takesAlignment(shape);
  return {operandCount(shape),
          Choices(predicatesFor(op)),
          Choices(shape == Shape::AtomicRmw ? rmwOps() : std::span<const RmwOp>{}),
          Choices(orderingsFor(op)),
          Choices(shape == Shape::CmpXchg ? failureOrderings() : std::span<const Ordering>{}),
          statesType(shape),
          takesAlignment(shape),
          takesImmediate(shape),
          bare};
}

const Form &formOf(Op op) {
  static const auto forms = [] {
    std::array<Form, kOpTable.size()> table;
    std::ranges::transform(kOpTable, table.begin(), makeForm);
    return table;
  }();
  return forms[std::to_underlying(op)];
}

class TypeChecker {
public:
  TypeChecker(const Module &module, FunctionId function, const Draft &draft)
      : module_(module), function_(function), body_(module.body(function)), draft_(draft),
        shape_(shapeOf(draft.op)), form_(formOf(draft.op)) {}

  [[gnu::noinline]] Typed check() const {
    LOCKSTEP_TRY(checkOperandsExist());
    LOCKSTEP_TRY(checkTargets());
    // Most instructions are arithmetic without details, for which there is nothing to look at.
    if (!form_.mayBeBare || draft_.details != Details{}) {
      LOCKSTEP_TRY(checkDetails());
    }
    if (form_.statesType && !draft_.type.isValue()) {
      return refuse(fmt::format("cannot yield {}", toString(draft_.type)));
    }
    return checkShape();
  }

private:
  size_t count() const { return draft_.operands.size(); }
  Type type(size_t index) const { return body_.type(draft_.operands[index]); }

  bool allOfType(Type wanted, size_t first = 0) const {
    return std::ranges::all_of(draft_.operands.subspan(first),
                               [&](Value operand) { return body_.type(operand) == wanted; });
  }
  bool sameIntegers() const { return type(0).isInteger() && allOfType(type(0), 1); }
  bool sameFloats() const { return type(0).isFloat() && allOfType(type(0), 1); }
  Type mask() const { return type(0).withElement(kI1); }

  [[gnu::cold]] std::unexpected<Error> refuse(std::string_view complaint) const {
    return fail(fmt::format("{} {}", nameOf(draft_.op), complaint));
  }

  [[gnu::cold]] std::unexpected<Error> mismatch(std::string_view wanted) const {
    std::vector<std::string> found;
    found.reserve(count());
    for (size_t index = 0; index < count(); ++index) {
      found.push_back(toString(type(index)));
    }
    const std::string stated = statesType(shape_) ? " -> " + toString(draft_.type) : "";
    return refuse(fmt::format("takes {}, but got ({}){}", wanted, fmt::join(found, ", "), stated));
  }

  Typed rule(bool holds, std::string_view wanted, Type first = {}, Type second = {}) const {
    if (!holds) {
      return mismatch(wanted);
    }
    return ResultTypes{first, second};
  }

  Result<void> checkOperandsExist() const {
    const std::optional<unsigned> wanted = form_.operandCount;
    if (wanted && *wanted != count()) {
      return refuse(fmt::format("takes {} operands, but got {}", *wanted, count()));
    }
    for (size_t index = 0; index < count(); ++index) {
      if (draft_.operands[index].index >= body_.valueCount() || !type(index).isValue()) {
        return refuse(fmt::format("has no value of this function as operand {}", index + 1));
      }
    }
    return {};
  }

  size_t targetCount() const {
    switch (shape_) {
    case Shape::Br:
      return 1;
    case Shape::CondBr:
      return 2;
    case Shape::Phi:
    case Shape::Switch:
      return count();
    case Shape::IndirectBr:
      return std::max<size_t>(1, draft_.targets.size());
    default:
      return 0;
    }
  }

  Result<void> checkTargets() const {
    if (draft_.targets.size() != targetCount()) {
      return refuse(
          fmt::format("takes {} blocks, but got {}", targetCount(), draft_.targets.size()));
    }
    for (const Block target : draft_.targets) {
      if (target.index >= body_.blockCount()) {
        return refuse("names no block of this function");
      }
      if (shape_ != Shape::Phi && target == body_.entry()) {
        return refuse("cannot go to the entry block");
      }
    }
    return {};
  }

  Result<void> checkDetails() const {
    const Details &details = draft_.details;
    const unsigned strayFlags = details.flags & ~unsigned{info(draft_.op).allowedFlags};
    if (strayFlags != 0) {
      return refuse(fmt::format("cannot be {}", nameOfFlag(std::bit_floor(strayFlags))));
    }
    if (!form_.predicates.allow(details.predicate)) {
      return refuse("lacks its predicate, or has one of the wrong kind");
    }
    if (!form_.rmwOps.allow(details.rmw)) {
      return refuse("lacks its operation, or cannot have one");
    }
    LOCKSTEP_TRY(checkOrderings());
    const bool aligned =
        std::has_single_bit(details.alignment) && details.alignment <= kMaxAlignment;
    if (form_.takesAlignment ? !aligned : details.alignment != 0) {
      return refuse(fmt::format("cannot have the alignment {}", details.alignment));
    }
    const bool stray = (details.immediate != 0 && !form_.takesImmediate) ||
                       (details.tail != TailKind::None && shape_ != Shape::Call) ||
                       (!details.memoryType.isVoid() && shape_ != Shape::StoreTrunc);
    if (stray) {
      return refuse("has a detail that belongs to another op");
    }
    return {};
  }

  Result<void> checkOrderings() const {
    const Details &details = draft_.details;
    if (shape_ == Shape::CmpXchgPair || form_.orderings.allow(details.ordering)) {
      if (shape_ == Shape::CmpXchgPair || form_.failureOrderings.allow(details.failureOrdering)) {
        return {};
      }
      return refuse("needs monotonic, acquire or seq_cst as its ordering on failure");
    }
    if (details.ordering == Ordering::None) {
      return refuse("needs an ordering");
    }
    return refuse(fmt::format("cannot be {}", nameOf(details.ordering)));
  }

  Typed checkShape() const {
    using enum Shape;
    const Type stated = draft_.type;
    switch (shape_) {
    case Leaf:
      return refuse("is not an instruction");
    case IntUnary:
    case IntBinary:
    case IntTernary:
      return rule(sameIntegers(), "integers of one type", type(0));
    case ByteSwap:
      return rule(sameIntegers() && type(0).bits() % kTwoBytes == 0,
                  "an integer of an even number of bytes", type(0));
    case Overflow:
      return rule(sameIntegers(), "integers of one type", type(0), mask());
    case IntCompare:
      return rule(sameIntegers() || allOfType(kPtr), "integers of one type, or pointers", mask());
    case Select:
      return checkSelect();
    case Identity:
      return ResultTypes{type(0)};
    case FloatUnary:
    case FloatBinary:
    case FloatTernary:
      return rule(sameFloats(), "floats of one type", type(0));
    case FloatCompare:
      return rule(sameFloats(), "floats of one type", mask());
    case Ldexp:
      return rule(type(0).isFloat() && type(1) == type(0).withElement(kI32),
                  "a float and an i32 with the same lanes", type(0));
    case Frexp:
      return rule(sameFloats() && type(0).withElement(kI32).isValid(),
                  "a float of at most 16 lanes", type(0), type(0).withElement(kI32));
      // clang-format off
    case IntNarrow: case IntWiden: case FloatNarrow: case FloatWiden: case FloatToInt:
    case IntToFloat: case Bitcast: case PtrToInt: case IntToPtr:
      return checkCast();
    case Splat: case ExtractElement: case InsertElement: case Shuffle: case IntReduce:
    case FloatReduce: case OrderedReduce:
      return checkVector();
    case Slot: case Alloca: case StackSave: case PointerEffect: case PtrAdd: case Load: case Store:
    case StoreTrunc: case MemCopy: case MemSet:
      return checkMemory();
    case AtomicLoad: case AtomicStore: case AtomicRmw: case CmpXchg: case CmpXchgPair:
      return checkAtomic();
    case Guard: case ExitCall: case PinnedLoad: case PinnedStore: case Bind:
      return checkTracing();
    // clang-format on
    case Call:
      return checkCall();
    case VaCopy:
      return rule(allOfType(kPtr), "two pointers");
    case VaArg:
      return rule(allOfType(kPtr) && isPromoted(stated),
                  "a pointer, and yields i32, i64, f64 or ptr", stated);
    case Phi:
      return rule(allOfType(stated), "values of its own type", stated);
    case CondBr:
      return rule(allOfType(kI1), "an i1");
    case Switch:
      return checkSwitch();
    case IndirectBr:
      return rule(allOfType(kPtr), "a pointer");
    case Ret:
      return checkReturn();
    case Fence:
    case Br:
    case Unreachable:
      break;
    }
    return ResultTypes{};
  }

  Typed checkSelect() const {
    const bool condition = type(0) == kI1 || type(0) == type(1).withElement(kI1);
    return rule(condition && type(1) == type(2), "an i1 or a mask, and two values of one type",
                type(1));
  }

  Typed checkCast() const {
    if (!isValidCast(draft_.op, type(0), draft_.type)) {
      return refuse(
          fmt::format("cannot turn {} into {}", toString(type(0)), toString(draft_.type)));
    }
    return ResultTypes{draft_.type};
  }

  Typed checkVector() const {
    const Type first = type(0);
    switch (shape_) {
    case Shape::Splat:
      return rule(draft_.type.isVector() && draft_.type.element() == first,
                  "an element of the vector that it yields", draft_.type);
    case Shape::ExtractElement:
      return rule(first.isVector() && isIndex(type(1)), "a vector and an index of at most 64 bits",
                  first.element());
    case Shape::InsertElement:
      return rule(first.isVector() && type(1) == first.element() && isIndex(type(2)),
                  "a vector, an element and an index of at most 64 bits", first);
    case Shape::Shuffle:
      return checkShuffle();
    case Shape::IntReduce:
      return rule(first.isVector() && first.isInteger(), "a vector of integers", first.element());
    case Shape::FloatReduce:
      return rule(first.isVector() && first.isFloat(), "a vector of floats", first.element());
    default:
      return rule(first.isFloat() && type(1).isVector() && type(1).element() == first,
                  "a float and a vector of such floats", first);
    }
  }

  Typed checkShuffle() const {
    const Value picks = draft_.operands[2];
    const bool isMask = body_.isConstant(picks) && type(2).isVector() && type(2).element() == kI8;
    if (!type(0).isVector() || type(0) != type(1) || !isMask) {
      return mismatch("two vectors of one type and a constant vector of i8");
    }
    const unsigned available = 2 * type(0).lanes();
    for (const Bits pick : body_.lanes(picks)) {
      if (pick >= available && pick != kPoisonLane) {
        return refuse(fmt::format("picks lane {} of {}", pick, available));
      }
    }
    const Type result = type(2).withElement(type(0).element());
    return rule(result.isValid(), "a mask that gives at most 512 bits", result);
  }

  Typed checkMemory() const {
    switch (shape_) {
    case Shape::Slot:
      if (draft_.details.immediate > kMaxSlotSize) {
        return refuse(fmt::format("holds at most {} bytes", kMaxSlotSize));
      }
      return ResultTypes{kPtr};
    case Shape::Alloca:
      return rule(allOfType(kI64), "an i64", kPtr);
    case Shape::StackSave:
      return ResultTypes{kPtr};
    case Shape::PointerEffect:
      return checkPointerEffect();
    case Shape::PtrAdd:
      return rule(type(0) == kPtr && isIndex(type(1)), "a pointer and an index of at most 64 bits",
                  kPtr);
    case Shape::Load:
      return rule(allOfType(kPtr), "a pointer", draft_.type);
    case Shape::Store:
      return rule(type(1) == kPtr, "a value and a pointer");
    case Shape::StoreTrunc:
      return rule(type(1) == kPtr && truncates(type(0), draft_.details.memoryType),
                  "a pointer after an integer or vector that is wider than what it stores");
    case Shape::MemCopy:
      return rule(type(0) == kPtr && type(1) == kPtr && type(2) == kI64, "two pointers and an i64");
    default:
      return rule(type(0) == kPtr && type(1) == kI8 && type(2) == kI64,
                  "a pointer, an i8 and an i64");
    }
  }

  static bool truncates(Type from, Type to) {
    if (from.isVector()) {
      return to.isVector() && to.element() == from.element() && to.lanes() < from.lanes();
    }
    return isValidCast(Op::Trunc, from, to);
  }

  Typed checkPointerEffect() const {
    const Op source = body_.op(draft_.operands[0]);
    if (draft_.op == Op::AllocaFree && source != Op::Alloca) {
      return refuse("takes the result of an alloca");
    }
    const bool marksLifetime = draft_.op == Op::LifetimeStart || draft_.op == Op::LifetimeEnd;
    if (marksLifetime && source != Op::Slot) {
      return refuse("takes the result of a slot");
    }
    if (draft_.op == Op::VaStart && !module_.signature(function_).variadic) {
      return refuse("stands in a function that is not variadic");
    }
    return rule(allOfType(kPtr), "a pointer");
  }

  Typed checkAtomic() const {
    if (shape_ == Shape::CmpXchgPair) {
      return rule(type(0) == kPtr && allOfType(kI64, 1), "a pointer and four i64", kI64, kI64);
    }
    const bool stores = shape_ == Shape::AtomicStore;
    const Type cell = shape_ == Shape::AtomicLoad ? draft_.type : type(stores ? 0 : 1);
    if (type(stores ? 1 : 0) != kPtr || !isAtomicType(cell)) {
      return mismatch("a pointer to a scalar of 8, 16, 32, 64 or 128 bits");
    }
    if (draft_.details.alignment < cell.storeSize()) {
      return refuse(fmt::format("of {} must be aligned to {}", toString(cell), cell.storeSize()));
    }
    if (shape_ == Shape::CmpXchg) {
      return rule(!cell.isFloat() && type(2) == cell,
                  "a pointer and two integers or pointers of one type", cell, kI1);
    }
    const RmwOp rmw = draft_.details.rmw;
    if (rmw == RmwOp::None || rmw == RmwOp::Xchg) {
      return ResultTypes{stores ? kVoid : cell};
    }
    return isFloatRmw(rmw) ? rule(cell.isFloat(), "a float for this operation", cell)
                           : rule(cell.isInteger(), "an integer for this operation", cell);
  }

  Typed checkTracing() const {
    switch (shape_) {
    case Shape::Guard:
      return rule(count() >= 2 && type(0) == kI1 && type(1) == kPtr, "an i1 and a handler first");
    case Shape::ExitCall:
      return rule(count() >= 1 && type(0) == kPtr, "a handler first", kI64);
    case Shape::Bind:
      return rule(type(0).isScalar() && type(0).bits() <= kWordBits && type(1) == kPtr,
                  "a scalar of at most 64 bits and a pointer", type(0));
    default:
      break;
    }
    if (draft_.details.immediate >= module_.pinnedRegisters()) {
      return refuse(fmt::format("names register {}, but the module pins {}",
                                draft_.details.immediate, module_.pinnedRegisters()));
    }
    if (shape_ == Shape::PinnedLoad) {
      return rule(isWord(draft_.type), "nothing, and yields i64 or ptr", draft_.type);
    }
    return rule(isWord(type(0)), "an i64 or a pointer");
  }

  Typed checkCall() const {
    const SignatureId id{draft_.details.immediate};
    if (id.index >= module_.signatureCount() || count() == 0 || type(0) != kPtr) {
      return refuse("needs a pointer to call, and a signature of this module");
    }
    const Signature &signature = module_.signature(id);
    LOCKSTEP_TRY(checkArguments(signature));
    if (draft_.details.tail == TailKind::Must) {
      if (id != module_.function(function_).signature || signature.variadic) {
        return refuse("with musttail needs the caller's own signature, which is not variadic");
      }
    }
    const std::vector<Param> &results = signature.results;
    return ResultTypes{results.empty() ? kVoid : results[0].type,
                       results.size() < 2 ? kVoid : results[1].type};
  }

  Result<void> checkArguments(const Signature &signature) const {
    const size_t given = count() - 1;
    const size_t fixed = signature.params.size();
    if (signature.variadic ? given < fixed : given != fixed) {
      return refuse(fmt::format("needs {} arguments, but got {}", fixed, given));
    }
    for (size_t index = 0; index < given; ++index) {
      const Type found = type(index + 1);
      if (index < fixed ? found != signature.params[index].type : !isPromoted(found)) {
        const std::string wanted =
            index < fixed ? toString(signature.params[index].type) : "i32, i64, f64 or ptr";
        return refuse(
            fmt::format("needs {} as argument {}, but got {}", wanted, index + 1, toString(found)));
      }
    }
    return {};
  }

  Typed checkSwitch() const {
    if (count() == 0 || !type(0).isScalar() || !sameIntegers()) {
      return mismatch("scalar integers of one type");
    }
    // Equal constants are one value.
    std::vector<Value> cases(draft_.operands.begin() + 1, draft_.operands.end());
    std::ranges::sort(cases);
    if (!std::ranges::all_of(cases, [&](Value value) { return body_.isConstant(value); })) {
      return refuse("has a case that is not a constant");
    }
    if (const auto repeat = std::ranges::adjacent_find(cases); repeat != cases.end()) {
      return refuse(fmt::format("has two cases for {}", body_.bits(*repeat)));
    }
    return ResultTypes{};
  }

  Typed checkReturn() const {
    const std::vector<Param> &results = module_.signature(function_).results;
    const auto typeOf = [&](Value value) { return body_.type(value); };
    return rule(std::ranges::equal(draft_.operands, results, {}, typeOf, &Param::type),
                "what the function's signature says");
  }

  const Module &module_;
  FunctionId function_;
  const Body &body_;
  const Draft &draft_;
  Shape shape_;
  const Form &form_;
};

/// Most instructions have one of these plain forms, which pass every check. Nothing for any
/// other, right or wrong.
std::optional<Type> typeOfPlain(const Body &body, const Draft &draft) {
  const OpInfo &row = info(draft.op);
  const size_t count = draft.operands.size();
  if (count == 0 || count > 2 || !draft.targets.empty() ||
      std::max(draft.operands.front(), draft.operands.back()).index >= body.valueCount()) {
    return std::nullopt;
  }
  const Type first = body.type(draft.operands.front());
  const Type last = body.type(draft.operands.back());
  const Details &given = draft.details;
  Details allowed{.flags = static_cast<Flags>(given.flags & row.allowedFlags)};
  const auto typeIf = [&](bool holds, Type result) {
    return holds && given == allowed ? std::optional(result) : std::nullopt;
  };
  switch (row.shape) {
  case Shape::IntBinary:
    return typeIf(count == 2 && first.isInteger() && first == last, first);
  case Shape::IntCompare:
    allowed.predicate = std::clamp(given.predicate, Predicate::Eq, Predicate::Sge);
    return typeIf(count == 2 && isIndex(first) && first == last, kI1);
  case Shape::PtrAdd:
    allowed.immediate = given.immediate;
    return typeIf(first == kPtr && isIndex(last), kPtr);
  case Shape::Load:
    allowed.alignment = std::min(std::bit_floor<uint16_t>(given.alignment | 1U), kMaxAlignment);
    return typeIf(count == 1 && first == kPtr && draft.type.isValue(), draft.type);
  case Shape::Store:
    allowed.alignment = std::min(std::bit_floor<uint16_t>(given.alignment | 1U), kMaxAlignment);
    return typeIf(count == 2 && first.isValue() && last == kPtr, kVoid);
  default:
    return std::nullopt;
  }
}

} // namespace

Draft draftOf(const Body &body, Value instruction) {
  return {body.op(instruction), body.operands(instruction), body.details(instruction),
          body.type(instruction), body.targets(instruction)};
}

Result<ResultTypes> checkTypes(const Module &module, FunctionId function, const Draft &draft) {
  if (const std::optional<Type> type = typeOfPlain(module.body(function), draft)) {
    return ResultTypes{*type};
  }
  return TypeChecker(module, function, draft).check();
}

} // namespace lockstep::ir
