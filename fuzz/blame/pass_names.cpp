#include "fuzz/blame/pass_names.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Passes/PassBuilder.h>

#include <array>
#include <mutex>

namespace lockstep::fuzz {
namespace {

/// Those whose words, each with a capital, are not what LLVM's developers write.
constexpr auto kTitleNames = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"adce", "ADCE"},
    {"aggressive-instcombine", "AggressiveInstCombine"},
    {"bdce", "BDCE"},
    {"correlated-propagation", "CVP"},
    {"dce", "DCE"},
    {"dse", "DSE"},
    {"early-cse", "EarlyCSE"},
    {"globalopt", "GlobalOpt"},
    {"gvn", "GVN"},
    {"indvars", "IndVars"},
    {"instcombine", "InstCombine"},
    {"instsimplify", "InstSimplify"},
    {"ipsccp", "IPSCCP"},
    {"licm", "LICM"},
    {"loop-reduce", "LSR"},
    {"memcpyopt", "MemCpyOpt"},
    {"newgvn", "NewGVN"},
    {"sccp", "SCCP"},
    {"simplifycfg", "SimplifyCFG"},
    {"slp-vectorizer", "SLP"},
    {"sroa", "SROA"},
});

} // namespace

std::string pipelineNameOf(std::string_view step) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  static llvm::PassInstrumentationCallbacks names;
  static const llvm::PassBuilder teller(nullptr, {}, std::nullopt, &names);
  // Some classes gained the word in a later release.
  for (const char *suffix : {"", "Pass"}) {
    if (const llvm::StringRef name = names.getPassNameForClassName(std::string(step) + suffix);
        !name.empty()) {
      return name.str();
    }
  }
  return std::string(step);
}

std::string titleNameOf(std::string_view step) {
  const std::string name = pipelineNameOf(step);
  for (const auto &[pass, title] : kTitleNames) {
    if (pass == name) {
      return std::string(title);
    }
  }
  std::string title;
  for (const llvm::StringRef word : llvm::split(name, '-')) {
    title += word.take_front().upper() + word.substr(1).str();
  }
  return title;
}

} // namespace lockstep::fuzz
