#pragma once

#include "oracle/engines/registry.h"

#include <lockstep/result.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What the libFuzzer targets do with an input. It is `.lir` text, so a crash file is a case.
namespace lockstep::fuzz {

/// A mutant of a case, or a generated one now and then and for any other input. Empty if none fits.
/// `generators` are names, apart by spaces; none means all.
std::string mutateInput(std::string_view input, uint64_t seed, size_t maxSize,
                        std::string_view generators = {});

/// A mutant of one case with parts of another. Empty unless both are cases and it fits.
std::string crossInputs(std::string_view input, std::string_view donor, uint64_t seed,
                        size_t maxSize);

/// What is wrong with the way the text is read and written again, if anything.
std::optional<std::string> checkParsing(std::string_view input);

/// The comparison of `lockstep fuzz`, in this process.
class Comparison {
public:
  enum class Status : uint8_t { NoCase, Agreed, Disagreed };

  struct Judgement {
    Status status = Status::NoCase;
    std::string report;
  };

  /// The specs stand apart by spaces.
  static Result<Comparison> create(const oracle::EngineRegistry &registry, std::string_view specs);

  /// Calls that are not defined are left out, and what the others state is ignored.
  Judgement judge(std::string_view input) const;

private:
  std::vector<std::unique_ptr<oracle::Engine>> engines_;
};

} // namespace lockstep::fuzz
