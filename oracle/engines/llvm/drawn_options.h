#pragma once

#include "oracle/case/case.h"
#include "oracle/engines/llvm/llvm_options.h"

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace llvm::cl {
class Option;
} // namespace llvm::cl

// What `passes=random` and `vary` make of the flags that were drawn for a case.
namespace lockstep::oracle {

bool takesDrawnFlags(std::string_view spec);
/// Whether it is that of an LLVM engine with `passes=`, and runs the same on every case.
bool namesItsPasses(std::string_view spec);
/// If all the specs do that: their pipelines, apart by commas.
std::optional<std::string> passesNamedBy(std::span<const std::string> specs);

/// As they are, for a case without such flags.
LlvmOptions withDrawnFlags(const Case &subject, LlvmOptions options);

/// Sets the hidden options of the linked LLVM for as long as it lives.
class HiddenOptions {
public:
  explicit HiddenOptions(const LlvmOptions &options);
  HiddenOptions(const HiddenOptions &) = delete;
  HiddenOptions(HiddenOptions &&) = delete;
  HiddenOptions &operator=(const HiddenOptions &) = delete;
  HiddenOptions &operator=(HiddenOptions &&) = delete;
  ~HiddenOptions();

private:
  std::vector<llvm::cl::Option *> set_;
};

} // namespace lockstep::oracle
