#include "backend/ir/local_names.h"

#include "backend/ir/body.h"
#include "backend/ir/quoting.h"

#include <fmt/format.h>

#include <string_view>
#include <unordered_map>

namespace lockstep::ir {
namespace {

/// Values and blocks share one set of names, as in LLVM.
class NamePool {
public:
  /// Given names are served before numbers are handed out, so that a number never displaces one.
  void request(std::string &slot, std::string_view given, std::string_view prefix = {}) {
    if (given.empty()) {
      unnamed_.push_back({&slot, prefix});
      return;
    }
    std::string name(given);
    while (!repeats_.try_emplace(name, 0).second) {
      name = fmt::format("{}.{}", given, ++repeats_[std::string(given)]);
    }
    slot = formatName(name);
  }

  void numberTheRest() {
    uint32_t nextValue = 0;
    uint32_t nextBlock = 0;
    for (const auto &[slot, prefix] : unnamed_) {
      uint32_t &next = prefix.empty() ? nextValue : nextBlock;
      do {
        *slot = fmt::format("{}{}", prefix, next++);
      } while (repeats_.contains(*slot));
    }
  }

private:
  struct Unnamed {
    std::string *slot;
    std::string_view prefix;
  };

  std::unordered_map<std::string, uint32_t> repeats_;
  std::vector<Unnamed> unnamed_;
};

} // namespace

LocalNames::LocalNames(const Module &module, FunctionId function)
    : arguments_(module.signature(function).params.size()),
      values_(module.body(function).valueCount(), "?"),
      blocks_(module.body(function).blockCount(), "?") {
  const Body &body = module.body(function);
  std::vector<Value> arguments(arguments_.size());
  for (const Value value : IdRange<Value>{body.valueCount()}) {
    if (body.op(value) == Op::Argument && body.immediate(value) < arguments.size()) {
      arguments[body.immediate(value)] = value;
    }
  }

  NamePool pool;
  for (size_t index = 0; index < arguments.size(); ++index) {
    pool.request(arguments_[index], body.name(arguments[index]));
  }
  for (const Block block : body.layout()) {
    pool.request(blocks_[block.index], body.name(block), "b");
    for (const Value value : body.instructions(block)) {
      for (const Value result : {value, body.second(value)}) {
        if (result && !body.type(result).isVoid()) {
          pool.request(values_[result.index], body.name(result));
        }
      }
    }
  }
  pool.numberTheRest();

  for (const Value value : IdRange<Value>{body.valueCount()}) {
    if (body.op(value) == Op::Argument && body.immediate(value) < arguments.size()) {
      values_[value.index] = arguments_[body.immediate(value)];
    }
  }
}

} // namespace lockstep::ir
