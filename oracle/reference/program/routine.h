#pragma once

#include "oracle/reference/host/host.h"
#include "oracle/reference/memory/call_promise.h"
#include "oracle/reference/values/computation.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/FloatingPointMode.h>
#include <llvm/IR/ConstantRange.h>

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

// A function laid out for interpreting: each value has a place, and phis are moves on edges.
namespace lockstep::oracle {

/// Where a value's first lane is: among the registers of a frame, or the constants of its function.
using Place = uint32_t;
inline constexpr Place kConstantPlace = 1U << 31U;

struct Operand {
  Place place = 0;
  ValueType type;

  /// Of a vector, or the scalar itself.
  Operand element(unsigned index) const {
    return {place + (type.isVector() ? index * type.limbs() : 0), type.element()};
  }
};

/// The instructions that are common enough to have a path of their own.
enum class Path : uint8_t {
  // clang-format off
  Word, Words, LongWords, Overflow, Move, Select, Compute, PtrAdd, Load, Store, Jump, Branch, General,
  // clang-format on
};

/// Besides the backend's ops:
///
/// | Operation       | Operands                  | Does
/// |-----------------|---------------------------|---------------------------------------------------
/// | Assemble        | the list                  | copies them, one after the other
/// | LoadIf          | pointer, condition, other | loads if the condition holds, or gives `other`
/// | StoreIf         | value, pointer, condition | stores if it holds
/// | FillWithPattern | value, pointer, count     | stores that often, the immediate apart
/// | Touch           | pointer, is it a write    | accesses the immediate's bytes and changes none
/// | SetInvariant    | pointer, size             | starts (immediate 1) or ends (0) an invariant
/// | Check           | value                     | gives it, under the value promise `first`
/// | Assume          | condition                 | fails with text `first` unless it holds
/// | AssumeReturned  | result, argument          | fails if they differ
/// | AssumeSeparate  | two pointers              | fails if they are into one object
/// | BeginWatch      | the list, of pointers     | gives their views, for call promise `immediate`
/// | EndWatch        | the list, of results      | gives them as the caller may use them
/// | DeclareScope    |                           | starts the alias scope `immediate` anew
/// | Progress        |                           | counts as an effect for `mustprogress`
/// | PromiseProgress |                           | ends a turn of a loop that has `mustprogress`
/// | Fail, Refuse    |                           | is undefined, or unsupported, with text `first`
/// | Show            | any value                 | tells the observer
struct Instruction {
  /// For an op that is no computation, only the op, the flags, the immediate and the types count.
  /// The immediate of a call is the callee's `Routine::signature`.
  Computation computation;
  /// The second result follows the first.
  Place result = 0;
  /// Where there are fewer, the first is repeated.
  std::array<Place, kMaxComputationOperands> operands{};
  Path path = Path::General;
  TailKind tail = TailKind::None;
  Ordering ordering = Ordering::None;
  Ordering failureOrdering = Ordering::None;
  /// Of `atomicrmw`.
  Operation update = Operation::Exchange;
  /// A `cmpxchg` that may fail though it finds what it expects.
  bool isWeak = false;
  /// A slot or `alloca` that has a `lifetime.start`.
  bool startsDead = false;
  /// A call that has `willreturn`.
  bool willReturn = false;
  Use use;
  uint32_t alignment = 1;
  /// A terminator's edges, with a switch's cases sorted by value, or else a list of operands.
  uint32_t first = 0;
  uint32_t count = 0;
  /// What it was decoded from, as its `Program` counts.
  uint32_t site = 0;
};

struct PhiMove {
  Place from = 0;
  Place to = 0;
};

struct Edge {
  /// What a switch must be given to take it.
  Bits value = 0;
  uint32_t block = 0;
  /// The first instruction of `block`.
  uint32_t target = 0;
  /// There is a move for each lane.
  uint32_t firstMove = 0;
  uint32_t moveCount = 0;
  /// Whether no move overwrites what a later one reads.
  bool movesInOrder = true;
};

/// What attributes or metadata say of a value. Some make it poison, and some the call undefined.
struct ValuePromise {
  bool noUndef = false;
  bool nonNull = false;
  uint64_t alignment = 1;
  uint64_t dereferenceable = 0;
  uint64_t dereferenceableOrNull = 0;
  llvm::FPClassTest forbiddenClasses = llvm::fcNone;
  /// It lies in one of each list.
  std::vector<std::vector<llvm::ConstantRange>> ranges;
  bool operator==(const ValuePromise &) const = default;
};

struct Parameter {
  ValueType type;
  Passing passing = Passing::Direct;
  /// Of the object behind the pointer, unless passing is direct.
  uint32_t size = 0;
  uint32_t alignment = 1;
  /// False for a `byval` that states no alignment.
  bool isAlignedAtCaller = true;
};

struct Routine {
  enum class Kind : uint8_t {
    Waiting, ///< nothing else is set until it is first called
    Defined,
    Host,
    Refused ///< the first text says why
  };

  Kind kind = Kind::Waiting;
  std::string_view name;
  /// Its place in `Program::routines`.
  uint32_t number = 0;
  /// A call must state the same.
  uint64_t signature = 0;
  const HostFunction *host = nullptr;
  /// The first registers hold these, in order.
  std::vector<Parameter> parameters;
  uint32_t parameterLanes = 0;
  bool passesObjects = false;
  /// Whether it can get at the arguments after its parameters.
  bool readsVariadics = false;
  bool noRecurse = false;
  bool willReturn = false;
  bool mustProgress = false;
  bool canHandleExits = false;
  /// What a guard returns.
  std::span<const Param> results;

  std::vector<Instruction> instructions;
  std::vector<Operand> lists;
  std::vector<Edge> edges;
  std::vector<PhiMove> moves;
  /// The positions of the slots in `instructions`.
  std::vector<uint32_t> slots;
  std::vector<Lane> constants;
  std::vector<ValuePromise> valuePromises;
  std::vector<CallPromise> callPromises;
  std::vector<std::string> texts;
  uint32_t registerCount = 0;

  std::span<const Operand> listOf(const Instruction &instruction) const {
    return std::span(lists).subspan(instruction.first, instruction.count);
  }

  /// By place: the position of the instruction that gives that scalar.
  const llvm::DenseMap<Place, uint32_t> &definitions() const {
    for (; indexed < instructions.size(); ++indexed) {
      if (instructions[indexed].computation.result.isScalar() &&
          instructions[indexed].path != Path::General) {
        knownDefinitions[instructions[indexed].result] = indexed;
      }
    }
    return knownDefinitions;
  }

  // Few runs need those, so they are found when first asked for.
  mutable llvm::DenseMap<Place, uint32_t> knownDefinitions = llvm::DenseMap<Place, uint32_t>();
  mutable uint32_t indexed = 0;
};

} // namespace lockstep::oracle
