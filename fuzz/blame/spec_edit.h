#pragma once

#include "oracle/engine/engine.h"
#include "oracle/engine/engine_spec.h"

#include <initializer_list>
#include <string>
#include <string_view>

namespace lockstep::fuzz {

/// An engine's spec, of which others are made.
class SpecEdit {
public:
  using Keys = std::initializer_list<std::string_view>;

  explicit SpecEdit(std::string_view text);

  const std::string &name() const { return spec_.name; }
  const std::vector<oracle::EngineSpec::Option> &options() const { return spec_.options; }
  bool has(std::string_view key) const;
  /// Of the last option with this key, or empty.
  std::string valueOf(std::string_view key) const;

  SpecEdit named(std::string name) const;
  /// In place of any other with that key.
  SpecEdit with(std::string_view key, std::string_view value = {}) const;
  SpecEdit without(Keys keys) const;
  SpecEdit withoutOptionAt(size_t position) const;
  SpecEdit withoutLevel() const { return without({"O0", "O1", "O2", "O3"}); }

  std::string text() const;

private:
  oracle::EngineSpec spec_;
};

/// Whether it is `llvm` or `llvm-N`, and no pair of engines.
bool isLlvmItself(const oracle::EngineInfo &engine);

} // namespace lockstep::fuzz
