#include "oracle/engines/llvm_release/feature_needs.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace lockstep::oracle {
namespace {

bool lists(const TargetFeature &row, llvm::StringRef feature) {
  return llvm::any_of(llvm::split(row.names, ' '), [&](llvm::StringRef name) {
    return name.consume_back("*") ? feature.starts_with(name) : feature == name;
  });
}

} // namespace

FeatureNeeds::FeatureNeeds(const Target &target, const std::set<std::string> &features)
    : target_(&target) {
  for (const TargetFeature &row : target.featureNeeds) {
    for (const std::string &feature : features) {
      if (lists(row, feature)) {
        needs_.push_back({feature, &row});
      }
    }
  }
}

bool FeatureNeeds::isScalable() const {
  return llvm::any_of(needs_, [](const Need &need) { return need.row->isScalable; });
}

void FeatureNeeds::addRuntimeFlags(Command &command) const {
  addWords(command, target_->runtimeFlags);
  for (const Need &need : needs_) {
    addWords(command, need.row->runtimeFlags);
  }
}

Command FeatureNeeds::runCommand(uint32_t vscale) const {
  std::string cpu(target_->emulatorCpu);
  for (const auto &[feature, row] : needs_) {
    const std::string part = fmt::format(fmt::runtime(row->emulatorCpu), feature);
    if (!part.empty() && !part.starts_with(',')) {
      cpu = part;
    } else if (!cpu.contains(part)) {
      cpu += part;
    }
  }
  if (const VectorLengths &lengths = target_->vectorLengths; vscale != 0) {
    cpu += fmt::format(fmt::runtime(lengths.emulatorCpu),
                       vscale * lengths.bitsPerVscale / lengths.bitsPerUnit);
  }
  Command command = {"{emulator}"};
  addWords(command, target_->emulatorFlags);
  if (!cpu.empty()) {
    command.insert(command.end(), {"-cpu", cpu});
  }
  command.emplace_back("{work}/program");
  return command;
}

void addWords(Command &command, std::string_view words) {
  for (const llvm::StringRef word : llvm::split(words, ' ')) {
    if (!word.empty()) {
      command.emplace_back(word);
    }
  }
}

} // namespace lockstep::oracle
