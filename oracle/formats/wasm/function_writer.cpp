#include "oracle/formats/wasm/function_writer.h"

#include "oracle/formats/wasm/computations.h"

#include <fmt/format.h>

#include <algorithm>

namespace lockstep::oracle::wasm {
namespace {

constexpr size_t kLongestExpression = 160;
constexpr size_t kDeepestIndent = 24;
/// The writer and the tools that read the text all recurse on it.
constexpr uint32_t kDeepestNesting = 2000;

} // namespace

FunctionWriter::FunctionWriter(Linker &linker, FunctionId function)
    : linker_(linker), module_(linker.module()), function_(function), body_(module_.body(function)),
      structure_(body_), uses_(body_.valueCount()) {}

Result<std::string> FunctionWriter::write(bool exported) && {
  if (structure_.depth() > kDeepestNesting) {
    return fail(fmt::format("blocks are nested more than {} deep", kDeepestNesting));
  }
  countUses();
  layOutFrame();
  enterFrame();
  tree(body_.entry(), {});
  if (!refusal_.empty()) {
    return fail(refusal_);
  }
  return heading(exported) + code_ + "  unreachable)\n";
}

void FunctionWriter::countUses() {
  for (const Block block : body_.layout()) {
    for (const Value user : body_.instructions(block)) {
      for (const Value used : body_.operands(user)) {
        uses_[used.index] += body_.op(user) != Op::Phi && body_.blockOf(used) == block ? 1 : 2;
      }
    }
  }
}

std::string FunctionWriter::heading(bool exported) const {
  const std::string name = linker_.nameOf(function_);
  std::string heading = "(func " + name;
  heading += exported ? fmt::format(" (export \"{}\")", name.substr(1)) : "";
  heading += typeOf(module_.signature(function_)) + "\n";
  for (const auto &[local, type] : locals_) {
    heading += fmt::format("  (local {} {})\n", local, type);
  }
  return heading;
}

void FunctionWriter::line(std::string_view text) {
  code_.append(2 * std::min(depth_, kDeepestIndent), ' ');
  code_ += text;
  code_ += '\n';
}

std::string FunctionWriter::localFor(Value value) {
  return locals_.emplace(fmt::format("$v{}", value.index), valueType(body_.type(value)))
      .first->first;
}

std::string FunctionWriter::text(Value value) {
  const Type type = body_.type(value);
  const uint32_t index = body_.immediate(value);
  switch (body_.op(value)) {
  case Op::Argument:
    return form("local.get", std::to_string(index));
  case Op::Constant:
    return type.isVector() ? vectorConstant(type, body_.lanes(value))
                           : constant(type, body_.bits(value));
  case Op::Poison:
  case Op::Undef:
    return type.isVector() ? vectorConstant(type, std::vector<Bits>(type.lanes()))
                           : constant(type, 0);
  case Op::GlobalAddress:
    return constant(kPtr, linker_.addressOf(GlobalId{index}));
  case Op::FunctionAddress:
    return constant(kPtr, linker_.addressOf(FunctionId{index}));
  case Op::BlockAddress:
    return constant(kPtr, numberOfBlock(Block{index}));
  case Op::Slot:
    return form("i64.extend_i32_u", inFrame(slots_.at(value)));
  default:
    const auto found = expressions_.find(value);
    return found != expressions_.end() ? found->second : form("local.get", localFor(value));
  }
}

void FunctionWriter::define(Value value, const std::string &expression) {
  line(form("local.set", localFor(value), expression));
}

void FunctionWriter::computation(Value value) {
  Computation computation{body_, value};
  std::span<const Value> operands = body_.operands(value);
  // A shuffle's third operand is a list of lanes.
  for (const Value each : body_.op(value) == Op::Shuffle ? operands.first(2) : operands) {
    computation.operands.push_back(text(each));
  }
  std::string expression = compute(computation);
  const bool mayTrap = ir::info(body_.op(value)).has(ir::kMayTrap);
  if (uses_[value.index] == 1 && !mayTrap && expression.size() <= kLongestExpression) {
    expressions_[value] = std::move(expression);
  } else {
    define(value, expression);
  }
}

void FunctionWriter::instruction(Value value) {
  const std::string pinned = fmt::format("$pinned{}", body_.immediate(value));
  switch (body_.op(value)) {
  case Op::Phi:
  case Op::Slot:
    return;
  case Op::Load:
    return load(value, "load");
  case Op::AtomicLoad:
    return load(value, "atomic.load");
  case Op::Store:
  case Op::StoreTrunc:
    return store(value, "store");
  case Op::AtomicStore:
    return store(value, "atomic.store");
  case Op::AtomicRmw:
  case Op::CmpXchg:
    return update(value);
  case Op::Fence:
    return line("atomic.fence");
  case Op::MemCpy:
  case Op::MemMove:
  case Op::MemSet:
    return bulk(value);
  case Op::Alloca:
  case Op::StackSave:
  case Op::StackRestore:
    return stackOp(value);
  case Op::Call:
    return call(value);
  case Op::VaStart:
    return line(
        form("i64.store", address(body_.operand(value, 0)),
             form("local.get", std::to_string(module_.signature(function_).params.size()))));
  case Op::PinnedLoad:
    return define(value, form("global.get", pinned));
  case Op::PinnedStore:
    return line(form("global.set", pinned, operand(value, 0)));
  default:
    return computation(value);
  }
}

} // namespace lockstep::oracle::wasm
