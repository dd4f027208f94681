#include "generators/concurrent/form_writer.h"

#include "backend/ir/bits.h"
#include "generators/concurrent/rivals.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

namespace lockstep::generators {
namespace {

using oracle::Call;
using oracle::Datum;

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

class FormWriter {
public:
  explicit FormWriter(Type type) : cell_{.type = type} {
    Global cells{.name = "cells",
                 .bytes = std::vector(SharedCell::kGlobalSize, kNeighbour),
                 .alignment = SharedCell::kGlobalAlignment};
    std::fill_n(cells.bytes.begin() + cell_.offset(), type.storeSize(),
                type.isPointer() ? 0 : kInitial);
    cell_.global = module().addGlobal(std::move(cells));
  }

  void add(const AtomicForm &form) {
    form_ = form;
    const FunctionId function = addSubject();
    const auto subjectFor = [&](const Row &row, uint8_t expected) {
      return Call{function, {datum(row.operand), datum(expected)}};
    };
    const FunctionId rival = rivalFor(roleOfRival());
    // A compare-and-swap succeeds before the rival in one row, and after it in the other.
    addRace(subject_, {subjectFor(kRows[0], kInitial), {rival, {datum(kRows[0].rival)}}});
    addRace(subject_, {subjectFor(kRows[1], kRows[1].rival), {rival, {datum(kRows[1].rival)}}});
    if (roleOfRival() == Role::Exchanger) {
      addRace(subject_, {subjectFor(kRows[0], kInitial), {rivalFor(Role::Neighbour)}});
      addRace(subject_, {subjectFor(kRows[0], kInitial), subjectFor(kRows[1], kInitial)});
    }
  }

  oracle::Case take() && { return std::move(subject_); }

private:
  using Use = AtomicForm::Use;

  enum class Role : uint8_t { Exchanger, Neighbour, CellReader, CellWriter, Sender, Receiver };

  Module &module() { return subject_.module; }

  Role roleOfRival() const {
    switch (form_.use) {
    case Use::BeforeLoad:
      return Role::CellReader;
    case Use::AfterStore:
      return Role::CellWriter;
    case Use::Acquiring:
    case Use::AcquiringUnused:
    case Use::BeforeFence:
      return Role::Sender;
    case Use::Releasing:
    case Use::ReleasingUnused:
      return Role::Receiver;
    default:
      return Role::Exchanger;
    }
  }

  FunctionId rivalFor(Role role) {
    FunctionId &rival = rivals_[role];
    if (rival) {
      return rival;
    }
    if (role == Role::Exchanger) {
      rival = addExchanger(module(), cell_);
    } else if (role == Role::Neighbour) {
      rival = addNeighbourWriter(module(), cell_);
    } else {
      rival = role == Role::Sender     ? addSender()
              : role == Role::Receiver ? addReceiver()
                                       : addMirror();
    }
    return rival;
  }

  /// Of a byte that starts as zero.
  Value addressOf(Builder &builder, const std::string &name) {
    const GlobalId known = module().findGlobal(name);
    return builder.address(known ? known : module().addGlobal({.name = name, .bytes = {0}}));
  }

  /// What one side of a release and an acquire does: it loads one byte, and stores the other. The
  /// two show apart what a weak barrier lets through.
  Value loadAndStore(Builder &builder, bool isSender) {
    const Value seen = builder.atomicLoad(kI8, addressOf(builder, isSender ? "reply" : "data"),
                                          Ordering::Monotonic);
    builder.atomicStore(builder.integer(kI8, 1), addressOf(builder, isSender ? "data" : "reply"),
                        Ordering::Monotonic);
    return seen;
  }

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
    switch (form_.use) {
    case Use::Tested:
    case Use::SingleBit:
      return {kI1};
    case Use::Unused:
    case Use::ConstantOne:
      return {};
    case Use::Acquiring:
    case Use::Releasing:
      return {form_.type, kI8};
    case Use::Returned:
    case Use::Neutral:
    case Use::AfterStore:
      return {form_.type};
    default:
      return {kI8};
    }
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

  Value emitFence(Builder &builder, Value pointer, Value x) const {
    Value seen;
    if (form_.use == Use::BeforeLoad) {
      builder.atomicStore(x, pointer, surrounding());
    } else if (form_.use == Use::Acquiring) {
      seen = builder.atomicLoad(form_.type, pointer, surrounding());
    }
    builder.fence(form_.details.ordering);
    if (form_.use == Use::ReleasingUnused) {
      builder.atomicStore(x, pointer, surrounding());
    } else if (form_.use == Use::AfterStore) {
      seen = builder.atomicLoad(form_.type, pointer, surrounding());
    }
    return seen;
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
      return emitFence(builder, pointer, x);
    default:
      const bool clears = form_.use == Use::SingleBit && form_.details.rmw == RmwOp::And;
      return builder.atomicRmw(form_.details.rmw, pointer, clears ? builder.bitNot(x) : x,
                               ordering);
    }
  }

  Value resultOf(Builder &builder, Value old, Value x) {
    if (form_.use == Use::BeforeLoad) {
      return builder.atomicLoad(kI8, addressOf(builder, "other"), surrounding());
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
      builder.atomicStore(builder.integer(kI8, 1), addressOf(builder, "other"), surrounding());
    }
    Value seen = roleOfRival() == Role::Receiver ? loadAndStore(builder, true) : Value{};
    const Value x = operandOf(builder);
    const Value old = emitOperation(builder, x);
    if (form_.use == Use::BeforeFence) {
      builder.fence(Ordering::Acquire);
    }
    if (roleOfRival() == Role::Sender) {
      seen = loadAndStore(builder, false);
    }
    if (signature.results.empty()) {
      builder.ret();
    } else if (signature.results.size() == 2) {
      builder.ret(old, seen);
    } else if (seen) {
      builder.ret(seen);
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
    const Value other = addressOf(builder, "other");
    builder.atomicStore(readsCell ? builder.integer(kI8, 1) : builder.argument(0),
                        readsCell ? other : cell, Ordering::SeqCst);
    builder.ret(builder.atomicLoad(read, readsCell ? cell : other, Ordering::SeqCst));
    return finishThread(builder);
  }

  FunctionId addSender() {
    Builder builder = startThread(module(), "sender", {{kI8}, {form_.type}});
    const Value seen = loadAndStore(builder, true);
    builder.atomicStore(builder.argument(0), cell_.address(builder), Ordering::Release);
    builder.ret(seen);
    return finishThread(builder);
  }

  FunctionId addReceiver() {
    Builder builder = startThread(module(), "receiver", {{form_.type, kI8}, {form_.type}});
    const Value flag = builder.atomicLoad(form_.type, cell_.address(builder), Ordering::Acquire);
    builder.ret(flag, loadAndStore(builder, false));
    return finishThread(builder);
  }

  /// The one that is being added.
  AtomicForm form_;
  oracle::Case subject_;
  SharedCell cell_;
  std::map<Role, FunctionId> rivals_;
};

} // namespace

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

oracle::Case writeForms(std::span<const AtomicForm> forms) {
  FormWriter writer(forms.front().type);
  for (const AtomicForm &form : forms) {
    writer.add(form);
  }
  return std::move(writer).take();
}

} // namespace lockstep::generators
