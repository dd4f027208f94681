#pragma once

#include <lockstep/module.h>
#include <lockstep/op.h>
#include <lockstep/result.h>
#include <lockstep/type.h>

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

namespace lockstep {

/// Asked before each optional step, with the name of the fold rule or pass; false skips the step.
/// It switches steps off by name, counts them, or bisects over them.
using StepGate = std::function<bool(std::string_view step)>;

struct BuilderOptions {
  bool foldConstants = true;
  bool applyRules = true;  ///< The named algebraic rules.
  bool reuseValues = true; ///< Common subexpressions, where the earlier one is known to dominate.
  StepGate gate;

  /// Emits exactly what it is asked to.
  static BuilderOptions verbatim() { return {false, false, false, {}}; }
};

/// A mutable variable, which `Builder::finish` turns into SSA values.
using Variable = Id<struct VariableTag>;

struct ValuePair {
  Value first;
  Value second;
};

struct SwitchCase {
  Value constant;
  Block target;
};

/// How often a branch goes each way. A side that has at most a sixteenth of the total is cold.
struct BranchWeights {
  uint32_t ifTrue = 0;
  uint32_t ifFalse = 0;
};

struct MemoryOptions {
  uint16_t alignment = 0; ///< 0 is the natural one: the size rounded up to a power of two.
  bool isVolatile = false;
};

/// Builds the body of one function.
///
/// A call that is ill-typed or misplaced adds nothing and returns no value. The first such error
/// is kept and returned by `finish`, so a front end checks once, at the end.
class Builder {
public:
  /// Starts in the entry block. The function must have no body yet.
  Builder(Module &module, FunctionId function, BuilderOptions options = {});
  Builder(const Builder &) = delete;
  Builder(Builder &&other) noexcept;
  Builder &operator=(const Builder &) = delete;
  Builder &operator=(Builder &&other) noexcept;
  ~Builder();

  /// Resolves variables, and checks that every block ends. Call it once, last.
  Result<void> finish();
  /// The first error so far, or null.
  const Error *error() const;

  Module &module();
  FunctionId function() const;
  /// Void for an instruction without a result, and for no value.
  Type typeOf(Value value) const;
  /// The name is only for text and messages.
  void setName(Value value, std::string_view name);

  // Blocks are laid out in the order of their creation.
  Block createBlock(std::string_view name = {});
  Block entryBlock() const;
  Block currentBlock() const;
  /// Continues at the end of `block`, or just before its terminator if it has one.
  void setBlock(Block block);
  bool isTerminated(Block block) const;

  // Constants. Given a vector type, a single number fills every lane.
  Value argument(unsigned index);
  /// Sign-extended or truncated to the type.
  Value integer(Type type, int64_t value);
  /// Rounded to the type, to nearest even.
  Value floating(Type type, double value);
  /// A bit pattern of any type, truncated to its width.
  Value constant(Type type, Bits bits);
  Value constant(Type type, std::span<const Bits> lanes);
  Value boolean(bool value) { return constant(kI1, value ? 1 : 0); }
  Value null() { return constant(kPtr, 0); }
  Value poison(Type type);
  Value undef(Type type);
  Value address(GlobalId global);
  Value address(FunctionId function);
  /// For `indirectBr` within this function.
  Value address(Block block);

  // Variables hold zero until they are set.
  Variable createVariable(Type type);
  Value get(Variable variable);
  void set(Variable variable, Value value);

  /// Any op of the table. `type` is the result type, where the operands do not imply it.
  /// Every method below is a shorthand for this one.
  Value emit(Op op, std::span<const Value> operands, const Details &details = {}, Type type = {},
             std::span<const Block> targets = {});
  Value emit(Op op, std::initializer_list<Value> operands, const Details &details = {},
             Type type = {}) {
    return emit(op, std::span(operands), details, type);
  }
  /// Both results of what `emit` or `call` has just returned for an op that has two.
  ValuePair results(Value first);

  // Integers.
  Value add(Value x, Value y, Flags flags = kNoFlags) {
    return emit(Op::Add, {x, y}, {.flags = flags});
  }
  Value sub(Value x, Value y, Flags flags = kNoFlags) {
    return emit(Op::Sub, {x, y}, {.flags = flags});
  }
  Value mul(Value x, Value y, Flags flags = kNoFlags) {
    return emit(Op::Mul, {x, y}, {.flags = flags});
  }
  Value udiv(Value x, Value y, Flags flags = kNoFlags) {
    return emit(Op::UDiv, {x, y}, {.flags = flags});
  }
  Value sdiv(Value x, Value y, Flags flags = kNoFlags) {
    return emit(Op::SDiv, {x, y}, {.flags = flags});
  }
  Value urem(Value x, Value y) { return emit(Op::URem, {x, y}); }
  Value srem(Value x, Value y) { return emit(Op::SRem, {x, y}); }
  Value bitAnd(Value x, Value y) { return emit(Op::And, {x, y}); }
  Value bitOr(Value x, Value y, Flags flags = kNoFlags) {
    return emit(Op::Or, {x, y}, {.flags = flags});
  }
  Value bitXor(Value x, Value y) { return emit(Op::Xor, {x, y}); }
  Value shl(Value x, Value y, Flags flags = kNoFlags) {
    return emit(Op::Shl, {x, y}, {.flags = flags});
  }
  Value lshr(Value x, Value y, Flags flags = kNoFlags) {
    return emit(Op::LShr, {x, y}, {.flags = flags});
  }
  Value ashr(Value x, Value y, Flags flags = kNoFlags) {
    return emit(Op::AShr, {x, y}, {.flags = flags});
  }
  Value neg(Value x, Flags flags = kNoFlags) { return sub(integer(typeOf(x), 0), x, flags); }
  Value bitNot(Value x) { return bitXor(x, integer(typeOf(x), -1)); }
  Value fshl(Value high, Value low, Value count) { return emit(Op::FShl, {high, low, count}); }
  Value fshr(Value high, Value low, Value count) { return emit(Op::FShr, {high, low, count}); }
  Value rotl(Value x, Value count) { return fshl(x, x, count); }
  Value rotr(Value x, Value count) { return fshr(x, x, count); }
  Value bswap(Value x) { return emit(Op::BSwap, {x}); }
  Value bitReverse(Value x) { return emit(Op::BitReverse, {x}); }
  Value ctpop(Value x) { return emit(Op::CtPop, {x}); }
  Value ctlz(Value x, Flags flags = kNoFlags) { return emit(Op::Ctlz, {x}, {.flags = flags}); }
  Value cttz(Value x, Flags flags = kNoFlags) { return emit(Op::Cttz, {x}, {.flags = flags}); }
  Value abs(Value x, Flags flags = kNoFlags) { return emit(Op::Abs, {x}, {.flags = flags}); }
  Value smin(Value x, Value y) { return emit(Op::SMin, {x, y}); }
  Value smax(Value x, Value y) { return emit(Op::SMax, {x, y}); }
  Value umin(Value x, Value y) { return emit(Op::UMin, {x, y}); }
  Value umax(Value x, Value y) { return emit(Op::UMax, {x, y}); }
  Value saddSat(Value x, Value y) { return emit(Op::SAddSat, {x, y}); }
  Value uaddSat(Value x, Value y) { return emit(Op::UAddSat, {x, y}); }
  Value ssubSat(Value x, Value y) { return emit(Op::SSubSat, {x, y}); }
  Value usubSat(Value x, Value y) { return emit(Op::USubSat, {x, y}); }

  // The wrapped result, and whether it overflowed.
  ValuePair saddOverflow(Value x, Value y) { return results(emit(Op::SAddOverflow, {x, y})); }
  ValuePair uaddOverflow(Value x, Value y) { return results(emit(Op::UAddOverflow, {x, y})); }
  ValuePair ssubOverflow(Value x, Value y) { return results(emit(Op::SSubOverflow, {x, y})); }
  ValuePair usubOverflow(Value x, Value y) { return results(emit(Op::USubOverflow, {x, y})); }
  ValuePair smulOverflow(Value x, Value y) { return results(emit(Op::SMulOverflow, {x, y})); }
  ValuePair umulOverflow(Value x, Value y) { return results(emit(Op::UMulOverflow, {x, y})); }

  // Floats.
  Value fadd(Value x, Value y) { return emit(Op::FAdd, {x, y}); }
  Value fsub(Value x, Value y) { return emit(Op::FSub, {x, y}); }
  Value fmul(Value x, Value y) { return emit(Op::FMul, {x, y}); }
  Value fdiv(Value x, Value y) { return emit(Op::FDiv, {x, y}); }
  Value frem(Value x, Value y) { return emit(Op::FRem, {x, y}); }
  Value fneg(Value x) { return emit(Op::FNeg, {x}); }
  Value fabs(Value x) { return emit(Op::FAbs, {x}); }
  Value sqrt(Value x) { return emit(Op::Sqrt, {x}); }
  Value floor(Value x) { return emit(Op::Floor, {x}); }
  Value ceil(Value x) { return emit(Op::Ceil, {x}); }
  Value roundToZero(Value x) { return emit(Op::RoundToZero, {x}); }
  Value round(Value x) { return emit(Op::Round, {x}); }
  Value roundEven(Value x) { return emit(Op::RoundEven, {x}); }
  Value copySign(Value x, Value y) { return emit(Op::CopySign, {x, y}); }
  Value minNum(Value x, Value y) { return emit(Op::MinNum, {x, y}); }
  Value maxNum(Value x, Value y) { return emit(Op::MaxNum, {x, y}); }
  Value minimum(Value x, Value y) { return emit(Op::Minimum, {x, y}); }
  Value maximum(Value x, Value y) { return emit(Op::Maximum, {x, y}); }
  Value fma(Value x, Value y, Value addend) { return emit(Op::Fma, {x, y, addend}); }
  Value ldexp(Value x, Value exponent) { return emit(Op::Ldexp, {x, exponent}); }
  ValuePair frexp(Value x) { return results(emit(Op::Frexp, {x})); }

  // Comparing and choosing.
  Value icmp(Predicate predicate, Value x, Value y, Flags flags = kNoFlags) {
    return emit(Op::ICmp, {x, y}, {.flags = flags, .predicate = predicate});
  }
  Value fcmp(Predicate predicate, Value x, Value y) {
    return emit(Op::FCmp, {x, y}, {.predicate = predicate});
  }
  Value select(Value condition, Value x, Value y) { return emit(Op::Select, {condition, x, y}); }
  Value freeze(Value x) { return emit(Op::Freeze, {x}); }
  Value copy(Value x) { return emit(Op::Copy, {x}); }
  Value pi(Value x) { return emit(Op::Pi, {x}); }

  // Casts.
  Value trunc(Value x, Type to, Flags flags = kNoFlags) {
    return emit(Op::Trunc, {x}, {.flags = flags}, to);
  }
  Value zext(Value x, Type to, Flags flags = kNoFlags) {
    return emit(Op::ZExt, {x}, {.flags = flags}, to);
  }
  Value sext(Value x, Type to) { return emit(Op::SExt, {x}, {}, to); }
  Value fptrunc(Value x, Type to) { return emit(Op::FPTrunc, {x}, {}, to); }
  Value fpext(Value x, Type to) { return emit(Op::FPExt, {x}, {}, to); }
  Value fptosi(Value x, Type to) { return emit(Op::FPToSI, {x}, {}, to); }
  Value fptoui(Value x, Type to) { return emit(Op::FPToUI, {x}, {}, to); }
  Value fptosiSat(Value x, Type to) { return emit(Op::FPToSISat, {x}, {}, to); }
  Value fptouiSat(Value x, Type to) { return emit(Op::FPToUISat, {x}, {}, to); }
  Value sitofp(Value x, Type to) { return emit(Op::SIToFP, {x}, {}, to); }
  Value uitofp(Value x, Type to) { return emit(Op::UIToFP, {x}, {}, to); }
  Value bitcast(Value x, Type to) { return emit(Op::Bitcast, {x}, {}, to); }
  Value ptrToInt(Value x, Type to) { return emit(Op::PtrToInt, {x}, {}, to); }
  Value intToPtr(Value x) { return emit(Op::IntToPtr, {x}, {}, kPtr); }
  /// Extends, truncates or leaves alone, as the widths require.
  Value resize(Value x, Type to, Extension extension);

  // Vectors. Reductions go through `emit`.
  Value splat(Value x, unsigned lanes) {
    return emit(Op::Splat, {x}, {}, Type::vector(typeOf(x), lanes));
  }
  Value extractElement(Value vector, Value index) {
    return emit(Op::ExtractElement, {vector, index});
  }
  Value insertElement(Value vector, Value x, Value index) {
    return emit(Op::InsertElement, {vector, x, index});
  }
  /// Each entry of `mask` picks a lane of `x` followed by `y`, or is `kPoisonLane`.
  Value shuffle(Value x, Value y, std::span<const uint8_t> mask);

  // Memory.
  /// Stack memory for the whole call. It joins the entry block, wherever it is asked for.
  Value slot(uint32_t size, uint16_t alignment);
  Value slot(Type type);
  /// Stack memory of a run-time size, aligned to 16.
  Value allocate(Value size);
  /// Releases the result of `allocate`, and all that was allocated after it.
  void release(Value allocation) { emit(Op::AllocaFree, {allocation}); }
  Value stackSave() { return emit(Op::StackSave, {}); }
  void stackRestore(Value saved) { emit(Op::StackRestore, {saved}); }
  /// `pointer + sext(index) * scale`.
  Value ptrAdd(Value pointer, Value index, uint32_t scale = 1, Flags flags = kNoFlags) {
    return emit(Op::PtrAdd, {pointer, index}, {.flags = flags, .immediate = scale});
  }
  Value load(Type type, Value pointer, MemoryOptions options = {});
  void store(Value x, Value pointer, MemoryOptions options = {});
  /// Stores the low bits of an integer, or the first lanes of a vector.
  void storeTrunc(Value x, Value pointer, Type memoryType, MemoryOptions options = {});
  void memCpy(Value to, Value from, Value size) {
    emit(Op::MemCpy, {to, from, size}, {.alignment = 1});
  }
  void memMove(Value to, Value from, Value size) {
    emit(Op::MemMove, {to, from, size}, {.alignment = 1});
  }
  void memSet(Value to, Value byte, Value size) {
    emit(Op::MemSet, {to, byte, size}, {.alignment = 1});
  }

  // Atomics are naturally aligned.
  Value atomicLoad(Type type, Value pointer, Ordering ordering);
  void atomicStore(Value x, Value pointer, Ordering ordering);
  /// Returns the old value.
  Value atomicRmw(RmwOp rmw, Value pointer, Value x, Ordering ordering);
  /// Returns the old value, and whether it was replaced. It never fails spuriously.
  ValuePair cmpXchg(Value pointer, Value expected, Value replacement, Ordering success,
                    Ordering failure);
  void fence(Ordering ordering) { emit(Op::Fence, {}, {.ordering = ordering}); }

  // Calls.
  Value call(FunctionId callee, const std::vector<Value> &arguments,
             TailKind tail = TailKind::None);
  Value call(SignatureId signature, Value callee, const std::vector<Value> &arguments,
             TailKind tail = TailKind::None);
  /// `list` points to 24 bytes aligned to 8, the System V `va_list`.
  void vaStart(Value list) { emit(Op::VaStart, {list}); }
  void vaCopy(Value to, Value from) { emit(Op::VaCopy, {to, from}); }
  void vaEnd(Value list) { emit(Op::VaEnd, {list}); }
  Value vaArg(Type type, Value list) { return emit(Op::VaArg, {list}, {}, type); }

  // For tracing JITs; docs/ir.md gives the handler's signature and the snapshot's layout.
  /// Unless `condition` holds, calls the handler and leaves the function.
  void guard(Value condition, Value handler, uint32_t exit, const std::vector<Value> &snapshot);
  void guardNot(Value condition, Value handler, uint32_t exit, const std::vector<Value> &snapshot);
  /// Calls the handler and goes on with its result.
  Value exitCall(Value handler, uint32_t exit, const std::vector<Value> &snapshot);
  Value pinnedLoad(Type type, uint32_t number) {
    return emit(Op::PinnedLoad, {}, {.immediate = number}, type);
  }
  void pinnedStore(Value x, uint32_t number) { emit(Op::PinnedStore, {x}, {.immediate = number}); }
  /// Returns `x`, and lends the memory at `home` to the allocator until the function returns.
  Value bind(Value x, Value home) { return emit(Op::Bind, {x, home}); }

  // Control flow.
  /// Joins the other phis at the start of the current block. Fill it at any time before `finish`,
  /// with one value for each block that branches there.
  Value phi(Type type) { return emit(Op::Phi, {}, {}, type); }
  void addIncoming(Value phi, Value x, Block from);
  void br(Block target);
  void condBr(Value condition, Block ifTrue, Block ifFalse);
  void condBr(Value condition, Block ifTrue, Block ifFalse, BranchWeights weights);
  void switchOn(Value x, Block otherwise, const std::vector<SwitchCase> &cases);
  void indirectBr(Value address, const std::vector<Block> &targets);
  void ret() { emit(Op::Ret, {}); }
  void ret(Value x) { emit(Op::Ret, {x}); }
  void ret(Value x, Value y) { emit(Op::Ret, {x, y}); }
  void unreachable() { emit(Op::Unreachable, {}); }
  /// Makes the terminator of `block` go to `to` wherever it went to `from`. The phis of `from`
  /// lose their values for `block`.
  void retarget(Block block, Block from, Block to);

private:
  class State;
  std::unique_ptr<State> state_;
};

} // namespace lockstep
