#pragma once

#include "oracle/case/outcome.h"

#include <lockstep/module.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace lockstep::oracle {

class LlvmSource;

/// A concrete argument.
struct Datum {
  Type type;
  /// One pattern a lane. For a pointer, the offset from `base`.
  std::vector<Bits> lanes;
  /// For a pointer: the global that it points into. With none it is the number in its lane.
  GlobalId base;
  /// A bit for each lane that is poison. Compiled code gets the lane's bits.
  uint64_t poison = 0;
  /// For a pointer with no `base`: the function that it points to, if any.
  FunctionId function;

  /// Nothing for a number.
  std::optional<Address> address() const {
    if (!base && !function) {
      return std::nullopt;
    }
    return Address{base, function, static_cast<int64_t>(lanes.front())};
  }
  bool operator==(const Datum &) const = default;
};

/// One call of a defined function. Every call starts from the globals' initial contents.
struct Call {
  FunctionId function;
  std::vector<Datum> arguments;
  /// What the run line says must happen. The reference checks it; engines are judged by the
  /// reference.
  std::optional<Expectation> stated;
  /// Of the run line, or 0.
  uint32_t line = 0;
  /// Neighbouring calls with the same number, other than 0, are the threads of one race: they run
  /// at the same time, on the same globals.
  uint32_t race = 0;
};

/// What a run line states of a race. Results are those of all its threads, in order.
struct RaceClaim {
  enum class Kind : uint8_t {
    Always,   ///< the outcome under every schedule
    Never,    ///< an outcome that the memory model forbids
    Sometimes ///< an outcome that it permits, though no interleaving gives it
  };

  uint32_t race = 0;
  Kind kind = Kind::Always;
  Expectation outcome;

  bool operator==(const RaceClaim &) const = default;
};

/// What a generated case is a pure function of.
struct Origin {
  std::string generator;
  uint32_t version = 0;
  uint64_t seed = 0;
  uint64_t index = 0;
  /// The generator's `Profile`, as text; empty for the default one.
  std::string profile;

  bool operator==(const Origin &) const = default;
};

/// An unfolded module, the calls to make and, once known, their right results.
struct Case {
  /// With `llvm`, only its outline: see outline.h.
  Module module;
  std::vector<Call> calls;
  std::optional<Origin> origin;
  /// For calls across engines: a pair of engines gives these functions to its second one, and the
  /// rest to its first. They use no global and call nothing but each other.
  std::vector<FunctionId> callees;
  std::vector<RaceClaim> claims;
  /// The program as it was written, if that was in LLVM IR.
  std::shared_ptr<const LlvmSource> llvm;
  /// The flags that `passes=random` and `vary` take from it, a word each. Nothing until they are
  /// drawn.
  std::optional<std::vector<std::string>> drawn;
};

/// A copy of all the rest, which costs far less than one of the calls.
inline Case withoutCalls(const Case &subject) {
  const auto &[module, calls, origin, callees, claims, llvm, drawn] = subject;
  return {module, {}, origin, callees, claims, llvm, drawn};
}

/// Over all the functions of either kind of case.
uint32_t instructionCount(const Case &subject);

} // namespace lockstep::oracle
