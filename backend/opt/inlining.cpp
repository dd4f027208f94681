#include "backend/opt/passes.h"
#include "backend/opt/unit.h"

#include <algorithm>

// A call of a short function without branches becomes that function's instructions. Small functions
// are optimised first, so their slots are gone by then, and simple branches have become selects.
namespace lockstep::opt {
namespace {

/// With the `ret`. A call, with the moves around it, is hardly shorter.
constexpr uint32_t kLongestInlined = 12;

/// Whether it means the same in another function's frame.
bool isPortable(const ir::Body &body, Value value) {
  using enum ir::Shape;
  switch (ir::shapeOf(body.op(value))) {
    // clang-format off
  case Slot: case Alloca: case StackSave: case PointerEffect: case Guard: case ExitCall: case Bind:
  case Unreachable:
    return false;
  // clang-format on
  default:
    return body.details(value).tail != TailKind::Must;
  }
}

class Inliner {
public:
  explicit Inliner(Unit &unit) : unit_(unit), body_(unit.body), replacements_(body_) {}

  void run() {
    for (const Block block : body_.layout()) {
      for (const Value value : body_.instructions(block)) {
        if (const ir::Body *callee =
                body_.op(value) == Op::Call ? calleeToInline(value) : nullptr) {
          expand(value, *callee);
        }
      }
    }
    replacements_.apply();
  }

private:
  const ir::Body *calleeToInline(Value call) const {
    const Value address = body_.operand(call, 0);
    if (body_.op(address) != Op::FunctionAddress || !isPortable(body_, call)) {
      return nullptr;
    }
    const FunctionId id{body_.immediate(address)};
    const Function &function = unit_.module.function(id);
    const ir::Body &callee = unit_.module.body(id);
    if (id == unit_.function || function.noInline || callee.layout().size() != 1 ||
        callee.instructionCount() > kLongestInlined ||
        function.signature.index != body_.immediate(call)) {
      return nullptr;
    }
    const Signature &signature = unit_.module.signature(id);
    if (signature.variadic ||
        std::ranges::count(signature.params, Passing::ByValue, &Param::passing) != 0) {
      return nullptr;
    }
    for (const Value value : callee.instructions(callee.entry())) {
      if (!isPortable(callee, value)) {
        return nullptr;
      }
    }
    return &callee;
  }

  void expand(Value call, const ir::Body &callee) {
    copies_.assign(callee.valueCount(), Value{});
    for (const Value value : callee.instructions(callee.entry())) {
      operands_.clear();
      for (const Value operand : callee.operands(value)) {
        operands_.push_back(copyOf(operand, callee, call));
      }
      if (callee.op(value) == Op::Ret) {
        break;
      }
      const Value copy = body_.create(callee.op(value), callee.resultTypes(value), operands_,
                                      callee.details(value));
      body_.insertBefore(call, copy);
      copies_[value.index] = copy;
      if (const Value second = callee.second(value)) {
        copies_[second.index] = body_.second(copy);
      }
    }
    body_.remove(call);
    for (size_t index = 0; index < operands_.size(); ++index) {
      replacements_.replace(index == 0 ? call : body_.second(call), operands_[index]);
    }
    unit_.mayHaveDeadCode = true;
  }

  Value copyOf(Value value, const ir::Body &callee, Value call) {
    if (copies_[value.index]) {
      return copies_[value.index];
    }
    switch (callee.op(value)) {
    case Op::Argument:
      return body_.operand(call, 1 + callee.immediate(value));
    case Op::Constant:
      return body_.constant(callee.type(value), callee.lanes(value));
    default:
      return body_.leaf(callee.op(value), callee.type(value), callee.immediate(value));
    }
  }

  Unit &unit_;
  ir::Body &body_;
  ir::Replacements replacements_;
  /// By the callee's values.
  ScratchVector<Value> copies_;
  ScratchVector<Value> operands_;
};

} // namespace

void inlineCalls(Unit &unit) {
  if (unit.mayHave({Op::Call})) {
    Inliner(unit).run();
  }
}

} // namespace lockstep::opt
