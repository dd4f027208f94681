#include "fuzz/blame/spec_edit.h"

#include "oracle/engines/llvm_release/llvm_release.h"

#include <algorithm>

namespace lockstep::fuzz {

using SpecOption = oracle::EngineSpec::Option;

SpecEdit::SpecEdit(std::string_view text)
    : spec_(oracle::parseEngineSpec(text).value_or(oracle::EngineSpec{.name = std::string(text)})) {
}

bool SpecEdit::has(std::string_view key) const {
  return std::ranges::count(spec_.options, key, &SpecOption::key) != 0;
}

std::string SpecEdit::valueOf(std::string_view key) const {
  std::string value;
  for (const SpecOption &option : spec_.options) {
    value = option.key == key ? option.value : value;
  }
  return value;
}

SpecEdit SpecEdit::named(std::string name) const {
  SpecEdit edited = *this;
  edited.spec_.name = std::move(name);
  return edited;
}

SpecEdit SpecEdit::with(std::string_view key, std::string_view value) const {
  SpecEdit edited = without({key});
  edited.spec_.options.push_back({std::string(key), std::string(value)});
  return edited;
}

SpecEdit SpecEdit::without(Keys keys) const {
  SpecEdit edited = *this;
  std::erase_if(edited.spec_.options, [&](const SpecOption &option) {
    return std::ranges::count(keys, option.key) != 0;
  });
  return edited;
}

SpecEdit SpecEdit::withoutOptionAt(size_t position) const {
  SpecEdit edited = *this;
  edited.spec_.options.erase(edited.spec_.options.begin() + static_cast<ptrdiff_t>(position));
  return edited;
}

std::string SpecEdit::text() const {
  std::string text = spec_.name;
  char separator = ':';
  for (const auto &[key, value] : spec_.options) {
    text += std::exchange(separator, ',') + key + (value.empty() ? "" : "=" + value);
  }
  return text;
}

bool isLlvmItself(const oracle::EngineInfo &engine) {
  const std::string name = SpecEdit(engine.spec).name();
  return engine.family == "llvm" && (name == "llvm" || oracle::llvmReleaseNamed(name) != 0);
}

} // namespace lockstep::fuzz
