#include "oracle/formats/dstogov/tracing.h"

#include "backend/codegen/legalize/convention.h"
#include "backend/ir/body.h"
#include "oracle/case/entries.h"

#include <lockstep/builder.h>

#include <llvm/ADT/STLExtras.h>

#include <optional>
#include <utility>
#include <vector>

namespace lockstep::oracle::dstogov {
namespace {

constexpr uint32_t kWord = sizeof(uint64_t);
/// A catcher is a `jmp_buf`, and then a pointer to the catcher around it.
constexpr uint32_t kOuterCatcher = 200;

/// The words of the one global through which a guard's exit is passed on.
enum RecordWord : uint8_t {
  kCatcher,
  kExitNumber,
  kSnapshotSize,
  kFirstPinned,
  kFirstKept = kFirstPinned + kMaxPinnedRegisters,
};

template <typename Test> std::vector<Value> instructionsWhere(const ir::Body &body, Test test) {
  std::vector<Value> found;
  for (const Block block : body.layout()) {
    for (const Value value : body.instructions(block)) {
      if (test(value)) {
        found.push_back(value);
      }
    }
  }
  return found;
}

std::vector<Value> instructionsOfShape(const ir::Body &body, ir::Shape shape) {
  return instructionsWhere(body, [&](Value value) { return ir::shapeOf(body.op(value)) == shape; });
}

/// The one handler of the function's guards, if they can be caught.
FunctionId catchableHandler(const Module &module, FunctionId function) {
  const ir::Body &body = module.body(function);
  const Signature &signature = module.signature(function);
  const std::vector<Value> guards = instructionsOfShape(body, ir::Shape::Guard);
  const auto isCopied = [](const Param &param) { return param.passing == Passing::ByValue; };
  const auto isTailCall = [&](Value value) { return body.details(value).tail == TailKind::Must; };
  if (guards.empty() || signature.variadic || signature.results.size() > 1 ||
      llvm::any_of(signature.params, isCopied) || !instructionsWhere(body, isTailCall).empty()) {
    return {};
  }
  const Value handler = body.operand(guards.front(), 1);
  const auto isPlain = [&](Value guard) {
    return body.operand(guard, 1) == handler && llvm::all_of(body.operands(guard), [&](Value kept) {
             return body.type(kept).isScalar() && codegen::legalizer::isLegal(body.type(kept));
           });
  };
  if (body.op(handler) != Op::FunctionAddress || !llvm::all_of(guards, isPlain)) {
    return {};
  }
  // Another guard would overwrite the snapshot while the handler reads it.
  const FunctionId found{body.immediate(handler)};
  const bool isLeaf = instructionsOfShape(module.body(found), ir::Shape::Call).empty() &&
                      instructionsOfShape(module.body(found), ir::Shape::Guard).empty() &&
                      instructionsOfShape(module.body(found), ir::Shape::ExitCall).empty();
  return isLeaf ? found : FunctionId();
}

/// Where the snapshot can be written without coming between a guard and what makes its condition.
Value earliestPlaceFor(const ir::Body &body, Value guard) {
  const auto isKept = [&](Value instruction) {
    return llvm::any_of(body.operands(guard).subspan(2),
                        [&](Value kept) { return body.definition(kept) == instruction; });
  };
  Value place = guard;
  for (Value before = body.previous(place);
       before && ir::info(body.op(before)).isComputation() && !isKept(before);
       before = body.previous(place)) {
    place = before;
  }
  return place;
}

class GuardCatcher {
public:
  explicit GuardCatcher(Module &module)
      : module_(module), record_(module.addGlobal({.name = "guard_exit",
                                                   .bytes = Bytes(size_t{kFirstKept} * kWord),
                                                   .alignment = kWord})),
        setJump_(module.addFunction("_setjmp", {.results = {kI32}, .params = {kPtr}})),
        leave_(module.addFunction("leave_by_guard", {})) {
    const FunctionId longJump = module.addFunction("_longjmp", {.params = {kPtr, kI32}});
    Builder builder(module, leave_, BuilderOptions::verbatim());
    for (uint32_t number = 0; number < module.pinnedRegisters(); ++number) {
      builder.store(builder.pinnedLoad(kI64, number), word(builder, kFirstPinned + number));
    }
    builder.call(longJump, {builder.load(kPtr, word(builder, kCatcher)), builder.integer(kI32, 1)});
    builder.unreachable();
    finishHarness(builder);
  }

  FunctionId leave() const { return leave_; }

  void catchIn(FunctionId function, FunctionId handler) {
    Function guarded = module_.function(function);
    guarded.name += "_guarded";
    const FunctionId inner = module_.addFunction(std::move(guarded));
    ir::Body &body = module_.body(inner);
    std::swap(body, module_.body(function));
    for (const Value guard : instructionsOfShape(body, ir::Shape::Guard)) {
      recordBefore(body, guard);
    }
    writeCatcher(function, inner, handler);
  }

private:
  Value word(Builder &builder, uint32_t index) const {
    return builder.ptrAdd(builder.address(record_), builder.integer(kI64, int64_t{index} * kWord));
  }

  void recordBefore(ir::Body &body, Value guard) {
    const Value position = earliestPlaceFor(body, guard);
    const auto emit = [&](Op op, Type type, std::initializer_list<Value> operands,
                          const Details &details = {}) {
      const Value value = body.create(op, {type}, operands, details);
      body.insertBefore(position, value);
      return value;
    };
    const auto put = [&](size_t index, Value value) {
      const Value base = body.leaf(Op::GlobalAddress, kPtr, record_.index);
      const Value place =
          emit(Op::PtrAdd, kPtr, {base, body.constant(kI64, index * kWord)}, {.immediate = 1});
      emit(Op::Store, kVoid, {value, place}, {.alignment = kWord});
    };
    const size_t count = body.operands(guard).size() - 2;
    put(kExitNumber, body.constant(kI32, body.immediate(guard)));
    put(kSnapshotSize, body.constant(kI64, count * kWord));
    for (size_t index = 0; index < count; ++index) {
      Value kept = body.operand(guard, index + 2);
      kept = body.type(kept) == kF32 ? emit(Op::Bitcast, kI32, {kept}) : kept;
      kept = body.type(kept).bits() < kI64.bits() ? emit(Op::ZExt, kI64, {kept}) : kept;
      put(kFirstKept + index, kept);
    }
    Bytes &bytes = module_.global(record_).bytes;
    bytes.resize(std::max(bytes.size(), (kFirstKept + count) * kWord));
    body.setOperand(guard, 1, body.leaf(Op::FunctionAddress, kPtr, leave_.index));
  }

  /// It keeps nothing in a register for the second return of `_setjmp`.
  void writeCatcher(FunctionId function, FunctionId inner, FunctionId handler) {
    const Signature signature = module_.signature(function);
    Builder builder(module_, function, BuilderOptions::verbatim());
    const auto outerOf = [&](Value catcher) {
      return builder.ptrAdd(catcher, builder.integer(kI64, kOuterCatcher));
    };
    const auto current = [&] { return builder.load(kPtr, word(builder, kCatcher)); };
    const auto pop = [&] {
      const Value outer = builder.load(kPtr, outerOf(current()));
      builder.store(outer, word(builder, kCatcher));
    };
    const Value catcher = builder.slot(kOuterCatcher + kWord, kWord);
    const Value outer = current();
    builder.store(outer, outerOf(catcher));
    builder.store(catcher, word(builder, kCatcher));
    const Block entered = builder.createBlock();
    const Block caught = builder.createBlock();
    const Value again = builder.call(setJump_, {catcher});
    builder.condBr(builder.icmp(Predicate::Eq, again, builder.integer(kI32, 0)), entered, caught);

    builder.setBlock(entered);
    std::vector<Value> arguments;
    while (arguments.size() < signature.params.size()) {
      arguments.push_back(builder.argument(arguments.size()));
    }
    const Value result = builder.call(inner, arguments);
    pop();
    signature.results.empty() ? builder.ret() : builder.ret(result);

    builder.setBlock(caught);
    pop();
    returnFromExit(builder, signature, handler);
    finishHarness(builder);
  }

  void returnFromExit(Builder &builder, const Signature &signature, FunctionId handler) const {
    for (uint32_t number = 0; number < module_.pinnedRegisters(); ++number) {
      builder.pinnedStore(builder.load(kI64, word(builder, kFirstPinned + number)), number);
    }
    const Value answer = builder.call(handler, {builder.load(kI32, word(builder, kExitNumber)),
                                                word(builder, kFirstKept),
                                                builder.load(kI64, word(builder, kSnapshotSize))});
    if (signature.results.empty()) {
      builder.ret();
      return;
    }
    const Type type = signature.results.front().type;
    const bool takesAnswer = type.isInteger() && type.isScalar();
    builder.ret(takesAnswer ? builder.resize(answer, type, Extension::Zero)
                            : builder.constant(type, 0));
  }

  Module &module_;
  GlobalId record_;
  FunctionId setJump_;
  FunctionId leave_;
};

} // namespace

FunctionId catchGuards(Module &module) {
  std::optional<GuardCatcher> catcher;
  for (const FunctionId function : ir::functionsOf(module)) {
    if (const FunctionId handler = catchableHandler(module, function)) {
      (catcher ? *catcher : catcher.emplace(module)).catchIn(function, handler);
    }
  }
  return catcher ? catcher->leave() : FunctionId();
}

void preservePinnedRegisters(Module &module) {
  bool isUsed = false;
  for (const FunctionId function : ir::functionsOf(module)) {
    isUsed |= !instructionsOfShape(module.body(function), ir::Shape::PinnedLoad).empty() ||
              !instructionsOfShape(module.body(function), ir::Shape::PinnedStore).empty();
  }
  module.setPinnedRegisters(isUsed ? module.pinnedRegisters() : 0);
  for (const FunctionId function : ir::functionsOf(module)) {
    const std::string &name = module.function(function).name;
    if (name != "main" && !name.starts_with("lockstep_entry")) {
      continue;
    }
    ir::Body &body = module.body(function);
    for (uint32_t number = 0; number < module.pinnedRegisters(); ++number) {
      const Details details{.immediate = number};
      const Value saved = body.create(Op::PinnedLoad, {kI64}, {}, details);
      body.insertBefore(body.first(body.entry()), saved);
      for (const Value ret : instructionsOfShape(body, ir::Shape::Ret)) {
        body.insertBefore(ret, body.create(Op::PinnedStore, {}, {&saved, 1}, details));
      }
    }
  }
}

} // namespace lockstep::oracle::dstogov
