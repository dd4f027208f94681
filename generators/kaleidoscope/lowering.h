#pragma once

#include "generators/kaleidoscope/ast.h"

#include <lockstep/builder.h>
#include <lockstep/result.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace lockstep::generators::kaleidoscope {

/// Where variables live: the tutorial uses stack slots, and the builder has variables of its own.
enum class Storage : uint8_t { Variables, Slots };

/// Lowers one program, unfolded.
class Lowering {
public:
  explicit Lowering(Storage storage) : storage_(storage) {}
  Lowering(const Lowering &) = delete;
  Lowering(Lowering &&) = delete;
  Lowering &operator=(const Lowering &) = delete;
  Lowering &operator=(Lowering &&) = delete;
  virtual ~Lowering() = default;

  /// Each definition and top-level expression becomes a function of the same name.
  Result<Module> lower(const Program &program);

protected:
  /// The next value of a loop's variable.
  virtual Value advance(Builder &builder, Value current, Value step) {
    return builder.fadd(current, step);
  }

private:
  struct Binding {
    std::string_view name;
    Variable variable;
    Value slot;
  };
  struct Callee {
    size_t arity = 0;
    /// None for an extern that the library supplies.
    FunctionId function;
    bool declared = false;
  };

  Result<void> addFunction(const Definition &definition);
  Result<void> declare(const Definition &definition);
  Result<void> define(const Definition &definition);
  Result<Value> lower(const Expression &expression);
  Result<Value> lowerArithmetic(const Expression &expression);
  Result<Value> lowerCall(const Expression &call);
  Result<Value> lowerIf(const Expression &expression);
  Result<Value> lowerFor(const Expression &loop);
  Result<Value> lowerCondition(const Expression &expression);

  Binding bind(std::string_view name, Value initial);
  Result<Binding> lookUp(const Expression &use) const;
  Value read(const Binding &binding);
  void write(const Binding &binding, Value value);

  Storage storage_;
  Module module_;
  std::map<std::string, Callee> callees_;
  std::optional<Builder> builder_;
  /// The innermost comes last.
  std::vector<Binding> scope_;
};

} // namespace lockstep::generators::kaleidoscope
