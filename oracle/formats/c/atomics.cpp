#include "oracle/formats/c/function_writer.h"
#include "oracle/formats/c/scalar_ops.h"

#include <map>

namespace lockstep::oracle::c {
namespace {

std::string_view orderOf(Ordering ordering) {
  switch (ordering) {
  case Ordering::None:
  case Ordering::Unordered:
  case Ordering::Monotonic:
    return "__ATOMIC_RELAXED";
  case Ordering::Acquire:
    return "__ATOMIC_ACQUIRE";
  case Ordering::Release:
    return "__ATOMIC_RELEASE";
  case Ordering::AcqRel:
    return "__ATOMIC_ACQ_REL";
  case Ordering::SeqCst:
    break;
  }
  return "__ATOMIC_SEQ_CST";
}

/// The builtins want success to be ordered at least as strongly as failure.
Ordering successOrdering(const Details &details) {
  if (details.ordering == Ordering::Release && details.failureOrdering == Ordering::Acquire) {
    return Ordering::AcqRel;
  }
  return details.ordering < details.failureOrdering ? details.failureOrdering : details.ordering;
}

} // namespace

void FunctionWriter::atomic(Value value) {
  const Op op = body_.op(value);
  const Details &details = body_.details(value);
  const std::string_view order = orderOf(details.ordering);
  if (!spelling_.dialect().atomicBuiltins) {
    spelling_.refuse(ir::nameOf(op));
    return;
  }
  if (op == Op::Fence) {
    line("__atomic_thread_fence({});", order);
    return;
  }
  const bool isStore = op == Op::AtomicStore;
  const Term subject = isStore ? operand(value, 0) : term(value);
  const Type bits = Type::integer(subject.type.bits());
  const std::string place =
      fmt::format("({}{} *){}", details.has(kVolatile) ? "volatile " : "",
                  spelling_.dialect().gnu ? spelling_.accessType(bits, true) : spelling_.type(bits),
                  operand(value, isStore ? 1 : 0).text);
  if (isStore) {
    line("__atomic_store_n({}, {}, {});", place, spelling_.toBits(subject).text, order);
  } else if (op == Op::AtomicLoad) {
    line("{} = {};", subject.text,
         spelling_.fromBits(subject.type, fmt::format("__atomic_load_n({}, {})", place, order)));
  } else if (op == Op::CmpXchg) {
    line("{{ {} seen = {};", spelling_.type(bits), spelling_.toBits(operand(value, 1)).text);
    line("  {} = __atomic_compare_exchange_n({}, &seen, {}, 0, {}, {});",
         expression(body_.second(value)), place, spelling_.toBits(operand(value, 2)).text,
         orderOf(successOrdering(details)), orderOf(details.failureOrdering));
    line("  {} = {}; }}", subject.text, spelling_.fromBits(subject.type, "seen"));
  } else {
    readModifyWrite(value, place);
  }
}

void FunctionWriter::readModifyWrite(Value value, const std::string &place) {
  static const std::map<RmwOp, Op> withoutBuiltin = {
      {RmwOp::Max, Op::SMax},    {RmwOp::Min, Op::SMin},   {RmwOp::UMax, Op::UMax},
      {RmwOp::UMin, Op::UMin},   {RmwOp::FAdd, Op::FAdd},  {RmwOp::FSub, Op::FSub},
      {RmwOp::FMax, Op::MaxNum}, {RmwOp::FMin, Op::MinNum}};
  const RmwOp rmw = body_.details(value).rmw;
  const std::string_view order = orderOf(body_.details(value).ordering);
  const Term old = term(value);
  const Term given = operand(value, 1);
  if (!withoutBuiltin.contains(rmw)) {
    const std::string builtin =
        rmw == RmwOp::Xchg ? "exchange_n" : fmt::format("fetch_{}", ir::nameOf(rmw));
    const std::string update =
        fmt::format("__atomic_{}({}, {}, {})", builtin, place, spelling_.toBits(given).text, order);
    line("{} = {};", old.text, spelling_.fromBits(old.type, update));
    return;
  }
  const Term wanted{"wanted", old.type};
  const ScalarOp step{.op = withoutBuiltin.at(rmw), .result = wanted, .operands = {old, given}};
  line("{{ {} wanted; u{} seen = __atomic_load_n({}, __ATOMIC_RELAXED);", spelling_.type(old.type),
       old.type.bits(), place);
  line("  do {{ {} = {}; {} }}", old.text, spelling_.fromBits(old.type, "seen"),
       scalarStatement(spelling_, step));
  line("  while (!__atomic_compare_exchange_n({}, &seen, {}, 0, {}, __ATOMIC_RELAXED)); }}", place,
       spelling_.toBits(wanted).text, order);
}

} // namespace lockstep::oracle::c
