#include "backend/c/handles.h"
#include "backend/ir/branch_weights.h"
#include "backend/ir/typing.h"

#include <algorithm>
#include <array>
#include <vector>

// The functions of c_ops.h, and the one that they are shorthands for.
using namespace lockstep;
using namespace lockstep::c;

namespace {

/// Some single items and then a list. Only a list makes it allocate.
template <typename Given, typename Item> class Items {
public:
  void add(Given given) { singles_[count_++] = fromC(given); }
  void addList(const Given *list) {
    list_ = list;
    hasList_ = true;
  }

  std::span<const Item> all(size_t listed) {
    if (!hasList_ || listed == 0) {
      return std::span(singles_).first(count_);
    }
    joined_.assign(singles_.begin(), singles_.begin() + count_);
    for (const Given given : listOf(list_, listed)) {
      joined_.push_back(fromC(given));
    }
    return joined_;
  }

private:
  std::array<Item, 3> singles_;
  size_t count_ = 0;
  const Given *list_ = nullptr;
  bool hasList_ = false;
  std::vector<Item> joined_;
};

/// Gathers the parameters of one instruction by their roles. None of that can throw.
class Request {
public:
  explicit Request(const ls_details &details) : details_(details) {}

  void addOperand(ls_value value) { operands_.add(value); }
  void addOperands(const ls_value *values) { operands_.addList(values); }
  void addTarget(ls_block block) { targets_.add(block); }
  void addTargets(const ls_block *blocks) { targets_.addList(blocks); }
  void addCount(size_t count) { addCounts(count, count); }
  void addCounts(size_t operands, size_t targets) {
    listedOperands_ = operands;
    listedTargets_ = targets;
  }
  void addType(ls_type type) { type_ = type; }
  void addMemoryType(ls_type type) { details_.memory_type = type; }
  void addPredicate(ls_predicate predicate) { details_.predicate = predicate; }
  void addRmw(ls_rmw_op rmw) { details_.rmw = rmw; }
  void addOrdering(ls_ordering ordering) { details_.ordering = ordering; }
  void addFailureOrdering(ls_ordering ordering) { details_.failure_ordering = ordering; }
  void addImmediate(uint32_t immediate) { details_.immediate = immediate; }
  void addAlignment(uint16_t alignment) { details_.alignment = alignment; }
  void addSignature(ls_signature signature) { details_.immediate = signature.index; }

  /// Out of line, or each of the three hundred functions would have a copy.
  [[gnu::noinline]] ls_value emit(ls_builder *b, unsigned number) {
    return guarded(b, [&] {
      require(number < LS_OP_COUNT, "there is no op of that number");
      const auto op = static_cast<Op>(number);
      const std::span<const Value> operands = operands_.all(listedOperands_);
      Details details = converted();
      if (details.alignment == 0 && ir::takesAlignment(ir::shapeOf(op))) {
        details.alignment = alignmentFor(b->builder, op, operands);
      }
      const Type type = op == Op::IntToPtr ? kPtr : fromC(type_);
      return toC(b->builder.emit(op, operands, details, type, targets_.all(listedTargets_)));
    });
  }

private:
  Details converted() const {
    return {.flags = details_.flags,
            .predicate = fromC(details_.predicate, Predicate::FTrue),
            .rmw = fromC(details_.rmw, RmwOp::FMin),
            .ordering = fromC(details_.ordering, Ordering::SeqCst),
            .failureOrdering = fromC(details_.failure_ordering, Ordering::SeqCst),
            .tail = fromC(details_.tail, TailKind::Never),
            .memoryType = fromC(details_.memory_type),
            .alignment = details_.alignment,
            .immediate =
                details_.immediate | ir::packWeights(details_.weights[0], details_.weights[1])};
  }

  uint16_t alignmentFor(const Builder &builder, Op op, std::span<const Value> operands) const {
    std::array<Type, 2> types;
    std::ranges::transform(operands.first(std::min(operands.size(), types.size())), types.begin(),
                           [&](Value operand) { return builder.typeOf(operand); });
    const Type stated = fromC(op == Op::StoreTrunc ? details_.memory_type : type_);
    return ir::defaultAlignment(ir::shapeOf(op), stated, types[0], types[1]);
  }

  ls_details details_;
  ls_type type_ = LS_VOID;
  Items<ls_value, Value> operands_;
  Items<ls_block, Block> targets_;
  size_t listedOperands_ = 0;
  size_t listedTargets_ = 0;
};

} // namespace

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses): as c.h names them.
ls_value ls_emit(ls_builder *b, unsigned op, const ls_value *operands, size_t operand_count,
                 const ls_details *details, ls_type type, const ls_block *targets,
                 size_t target_count) {
  Request request(details != nullptr ? *details : ls_details{});
  request.addOperands(operands);
  request.addTargets(targets);
  request.addCounts(operand_count, target_count);
  request.addType(type);
  return request.emit(b, op);
}

// clang-format off
#define LS_ADD(role, name) request.add##role(name);
#define LS_PASS(role, name) , name
#define LS_DEFINE(op, plain, with, SHAPE) \
  [[gnu::noinline]] ls_value with(ls_builder *b, ls_details details SHAPE(LS_PARAMETER)) { \
    Request request(details); \
    SHAPE(LS_ADD) \
    return request.emit(b, op); \
  } \
  ls_value plain(ls_builder *b SHAPE(LS_PARAMETER)) { return with(b, {} SHAPE(LS_PASS)); }

#define LOCKSTEP_OP(op, name, shape, flags, traits) \
  LS_IF_INSTRUCTION(LS_MARK_##shape, LS_MARK_##traits, LS_DEFINE) \
  (LS_OP_##op, ls_##op, ls_##op##With, LS_SHAPE_##shape)
#include <lockstep/ops.def>
#undef LOCKSTEP_OP
// clang-format on
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)
