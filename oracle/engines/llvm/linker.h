#pragma once

#include <lockstep/compile.h>
#include <lockstep/result.h>

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace lockstep::oracle {

struct LinkedObject {
  /// What the object defines with external linkage.
  std::map<std::string, std::span<uint8_t>, std::less<>> symbols;
  /// Keeps its memory mapped.
  std::shared_ptr<void> memory;
};

/// An ORC session that loads objects into this process, each in a library of its own.
class LlvmLinker {
public:
  static Result<LlvmLinker> create();

  /// Undefined symbols are bound through `resolve` alone, never to those of the process.
  Result<LinkedObject> link(std::string_view object, const SymbolResolver &resolve);

private:
  class Session;
  std::shared_ptr<Session> session_;
};

} // namespace lockstep::oracle
