#include "generators/concurrent/atomic_forms.h"

#include "backend/ir/bits.h"
#include "backend/ir/op_table.h"
#include "generators/concurrent/rivals.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

namespace lockstep::generators {
namespace {

using oracle::Call;
using oracle::Datum;
using Use = AtomicForm::Use;

constexpr std::array kTypes{kI8, kI16, kI32, kI64, kI128, kF16, kF32, kF64, kPtr};

/// Indexed by `Use`.
constexpr auto kUseNames =
    std::to_array<std::string_view>({"unused", "returned", "tested", "single bit", "constant one",
                                     "neutral", "before a load", "after a store"});
static_assert(kUseNames.size() == static_cast<size_t>(Use::AfterStore) + 1);

/// Each value is one byte repeated. One row climbs from the cell's value and the other falls, so
/// that under every op some row tells the result for the rival's value from that for the old one.
/// As a bit number, one operand picks a bit that is set in both values, and the other a clear one.
constexpr uint8_t kInitial = 0x44;
struct Row {
  uint8_t operand;
  uint8_t rival;
};
constexpr std::array kRows{Row{0x56, 0x66}, Row{0x33, 0x26}};
constexpr uint8_t kNeighbour = 0xc9;

/// The op that computes the new value, for those updates whose instruction sets the flags.
std::optional<Op> flagSettingOp(RmwOp rmw) {
  switch (rmw) {
  case RmwOp::Add:
    return Op::Add;
  case RmwOp::Sub:
    return Op::Sub;
  case RmwOp::And:
    return Op::And;
  case RmwOp::Or:
    return Op::Or;
  case RmwOp::Xor:
    return Op::Xor;
  default:
    return std::nullopt;
  }
}

bool applies(const AtomicForm &form) {
  const RmwOp rmw = form.details.rmw;
  const bool isSeqCst = form.details.ordering == Ordering::SeqCst;
  switch (form.use) {
  case Use::Unused:
    return form.op != Op::AtomicLoad && form.op != Op::Fence;
  case Use::Returned:
    return form.op != Op::AtomicStore && form.op != Op::Fence;
  case Use::Tested:
    return form.op == Op::CmpXchg || flagSettingOp(rmw);
  case Use::SingleBit:
    return rmw == RmwOp::And || rmw == RmwOp::Or || rmw == RmwOp::Xor;
  case Use::ConstantOne:
    return rmw == RmwOp::Add || rmw == RmwOp::Sub;
  case Use::Neutral:
    return flagSettingOp(rmw).has_value();
  case Use::BeforeLoad:
  case Use::AfterStore:
    // A comparison that fails is only as strong as its second ordering.
    return isSeqCst &&
           (form.op != Op::CmpXchg || form.details.failureOrdering == Ordering::SeqCst) &&
           form.op != (form.use == Use::BeforeLoad ? Op::AtomicLoad : Op::AtomicStore);
  }
  return false;
}

bool takesType(Op op, RmwOp rmw, Type type) {
  if (op == Op::AtomicRmw && rmw != RmwOp::Xchg) {
    return ir::isFloatRmw(rmw) ? type.isFloat() : type.isInteger();
  }
  return op != Op::CmpXchg || !type.isFloat();
}

std::vector<Details> detailsFor(Op op) {
  std::vector<Details> all;
  for (const Ordering ordering : ir::orderingsFor(op)) {
    if (op == Op::AtomicRmw) {
      for (const RmwOp rmw : ir::rmwOps()) {
        all.push_back({.rmw = rmw, .ordering = ordering});
      }
    } else if (op == Op::CmpXchg) {
      for (const Ordering failure : ir::failureOrderings()) {
        all.push_back({.ordering = ordering, .failureOrdering = failure});
      }
    } else {
      all.push_back({.ordering = ordering});
    }
  }
  return all;
}

class FormWriter {
public:
  explicit FormWriter(const AtomicForm &form) : form_(form) {
    Global cells{.name = "cells",
                 .bytes = std::vector(SharedCell::kGlobalSize, kNeighbour),
                 .alignment = SharedCell::kGlobalAlignment};
    std::fill_n(cells.bytes.begin() + cell_.offset(), form.type.storeSize(),
                form.type.isPointer() ? 0 : kInitial);
    cell_.global = module().addGlobal(std::move(cells));
    if (testsOrder()) {
      other_ = module().addGlobal({.name = "other", .bytes = {0}});
    }
  }

  oracle::Case write() && {
    const FunctionId function = addSubject();
    const auto subjectFor = [&](const Row &row, uint8_t expected) {
      return Call{function, {datum(row.operand), datum(expected)}};
    };
    const FunctionId rival = testsOrder() ? addMirror() : addExchanger(module(), cell_);
    // A compare-and-swap succeeds before the rival in one row, and after it in the other.
    addRace(subject_, {subjectFor(kRows[0], kInitial), {rival, {datum(kRows[0].rival)}}});
    addRace(subject_, {subjectFor(kRows[1], kRows[1].rival), {rival, {datum(kRows[1].rival)}}});
    if (!testsOrder()) {
      addRace(subject_, {subjectFor(kRows[0], kInitial), {addNeighbourWriter(module(), cell_)}});
      addRace(subject_, {subjectFor(kRows[0], kInitial), subjectFor(kRows[1], kInitial)});
    }
    return std::move(subject_);
  }

private:
  Module &module() { return subject_.module; }
  bool testsOrder() const { return form_.use >= Use::BeforeLoad; }

  /// The accesses around a fence are weak, so that it alone orders them.
  Ordering surrounding() const {
    return form_.op == Op::Fence ? Ordering::Monotonic : Ordering::SeqCst;
  }

  Datum datum(uint8_t byte) const {
    if (form_.type.isPointer()) {
      return byte == kInitial ? Datum{kPtr, {0}} : Datum{kPtr, {byte % 16U}, cell_.global};
    }
    return {form_.type, {ir::lowMask(form_.type.bits()) / UINT8_MAX * byte}};
  }

  std::vector<Param> resultsOfSubject() const {
    if (form_.use == Use::Tested || form_.use == Use::SingleBit) {
      return {kI1};
    }
    if (form_.use == Use::Unused || form_.use == Use::ConstantOne) {
      return {};
    }
    return {form_.use == Use::BeforeLoad ? kI8 : form_.type};
  }

  Value operandOf(Builder &builder) const {
    const Type type = form_.type;
    const bool isAnd = form_.details.rmw == RmwOp::And;
    if (form_.use == Use::ConstantOne) {
      return builder.integer(type, 1);
    }
    if (form_.use == Use::Neutral) {
      return builder.integer(type, isAnd ? -1 : 0);
    }
    if (form_.use != Use::SingleBit) {
      return builder.argument(0);
    }
    const Value position =
        builder.bitAnd(builder.argument(0), builder.integer(type, type.bits() - 1));
    return builder.shl(builder.integer(type, 1), position);
  }

  Value emitOperation(Builder &builder, Value x) const {
    const Value pointer = cell_.address(builder);
    const Ordering ordering = form_.details.ordering;
    switch (form_.op) {
    case Op::AtomicLoad:
      return builder.atomicLoad(form_.type, pointer, ordering);
    case Op::AtomicStore:
      builder.atomicStore(x, pointer, ordering);
      return {};
    case Op::CmpXchg:
      return builder
          .cmpXchg(pointer, builder.argument(1), x, ordering, form_.details.failureOrdering)
          .first;
    case Op::Fence:
      if (form_.use == Use::BeforeLoad) {
        builder.atomicStore(x, pointer, surrounding());
      }
      builder.fence(ordering);
      return form_.use == Use::AfterStore ? builder.atomicLoad(form_.type, pointer, surrounding())
                                          : Value{};
    default:
      const bool clears = form_.use == Use::SingleBit && form_.details.rmw == RmwOp::And;
      return builder.atomicRmw(form_.details.rmw, pointer, clears ? builder.bitNot(x) : x,
                               ordering);
    }
  }

  Value resultOf(Builder &builder, Value old, Value x) const {
    if (form_.use == Use::BeforeLoad) {
      return builder.atomicLoad(kI8, builder.address(other_), surrounding());
    }
    if (form_.use != Use::Tested && form_.use != Use::SingleBit) {
      return old;
    }
    if (form_.op == Op::CmpXchg) {
      return builder.results(old).second;
    }
    const Op op = form_.use == Use::SingleBit ? Op::And : *flagSettingOp(form_.details.rmw);
    const Value tested = builder.emit(op, {old, x});
    return builder.icmp(Predicate::Eq, tested, builder.integer(form_.type, 0));
  }

  FunctionId addSubject() {
    const Signature signature{resultsOfSubject(), {form_.type, form_.type}};
    Builder builder = startThread(module(), "subject", signature);
    if (form_.use == Use::AfterStore) {
      builder.atomicStore(builder.integer(kI8, 1), builder.address(other_), surrounding());
    }
    const Value x = operandOf(builder);
    const Value old = emitOperation(builder, x);
    if (signature.results.empty()) {
      builder.ret();
    } else {
      builder.ret(resultOf(builder, old, x));
    }
    return finishThread(builder);
  }

  /// Writes what the subject reads, and then reads what it writes. One must see the other.
  FunctionId addMirror() {
    const bool readsCell = form_.use == Use::BeforeLoad;
    const Type read = readsCell ? form_.type : kI8;
    Builder builder = startThread(module(), "mirror", {{read}, {form_.type}});
    const Value cell = cell_.address(builder);
    const Value other = builder.address(other_);
    builder.atomicStore(readsCell ? builder.integer(kI8, 1) : builder.argument(0),
                        readsCell ? other : cell, Ordering::SeqCst);
    builder.ret(builder.atomicLoad(read, readsCell ? cell : other, Ordering::SeqCst));
    return finishThread(builder);
  }

  const AtomicForm &form_;
  oracle::Case subject_;
  SharedCell cell_{.type = form_.type};
  GlobalId other_;
};

} // namespace

std::vector<AtomicForm> allAtomicForms() {
  std::vector<AtomicForm> forms;
  for (const Op op : {Op::AtomicLoad, Op::AtomicStore, Op::AtomicRmw, Op::CmpXchg, Op::Fence}) {
    for (const Details &details : detailsFor(op)) {
      for (const Type type : kTypes) {
        for (size_t use = 0; use < kUseNames.size(); ++use) {
          const AtomicForm form{op, type, details, static_cast<Use>(use)};
          if (takesType(op, details.rmw, type) && applies(form)) {
            forms.push_back(form);
          }
        }
      }
    }
  }
  return forms;
}

std::string nameOf(const AtomicForm &form) {
  std::string name(ir::nameOf(form.op));
  if (form.op == Op::AtomicRmw) {
    name += fmt::format(" {}", ir::nameOf(form.details.rmw));
  }
  name += fmt::format(" {} {}", toString(form.type), ir::nameOf(form.details.ordering));
  if (form.op == Op::CmpXchg) {
    name += fmt::format(" {}", ir::nameOf(form.details.failureOrdering));
  }
  return fmt::format("{}, {}", name, kUseNames[static_cast<size_t>(form.use)]);
}

oracle::Case caseFor(const AtomicForm &form) { return FormWriter(form).write(); }

} // namespace lockstep::generators
