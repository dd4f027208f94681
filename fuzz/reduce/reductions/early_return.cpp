#include "backend/ir/cfg.h"
#include "backend/ir/dominators.h"
#include "fuzz/reduce/reductions.h"
#include "fuzz/reduce/search.h"
#include "generators/edit/parameters.h"

#include <array>
#include <vector>

namespace lockstep::fuzz {
namespace {

struct Return {
  Site value;
  /// Straight after the value is made, or else where the function returns anyway.
  bool atOnce = true;
};

/// The function that fails, if only run lines call it.
FunctionId outerFunction(const Search &search) {
  const FunctionId function = search.tellingCalls().front().function;
  const bool isOuter = generators::findChangeableFunctions(search.module())[function.index] &&
                       generators::callSitesOf(search.module(), function).empty();
  return isOuter ? function : FunctionId{};
}

/// Its values, the earliest first: later ones tend to be wrong only because an earlier one is.
std::vector<Return> returnsOf(Search &search) {
  const Module &module = search.module();
  const FunctionId function = outerFunction(search);
  if (!function) {
    return {};
  }
  const ir::Body &body = module.body(function);
  const ir::Cfg cfg(body);
  std::vector<Return> returns;
  for (const Block block : cfg.reversePostOrder()) {
    for (const Value instruction : body.instructions(block)) {
      if (search.disagreement().call && !search.trace().ran({function, instruction})) {
        continue;
      }
      for (const Value result : generators::resultsOf(body, instruction)) {
        if (body.type(result).isPointer()) {
          continue;
        }
        returns.push_back({{function, result}, true});
        if (body.layout().size() > 1) {
          returns.push_back({{function, result}, false});
        }
      }
    }
  }
  return returns;
}

void setResult(Module &module, FunctionId function, Type type) {
  Signature signature = module.signature(function);
  signature.results = {type};
  generators::setSignature(module, function, signature);
}

/// Every `ret` gives `value`, or zero where that is not to be had.
void returnValue(Module &module, Site value, bool atOnce) {
  ir::Body &body = module.body(value.function);
  const Type type = body.type(value.value);
  const Value definition = body.definition(value.value);
  const Block home = body.blockOf(definition);
  if (atOnce) {
    const bool isPhi = body.op(definition) == Op::Phi;
    body.splitBefore(isPhi ? body.firstNonPhi(home) : body.next(definition));
    body.append(home, body.create(Op::Ret, {}, {}));
    ir::removeUnreachableBlocks(body);
  }
  const ir::Dominators dominators(body, ir::Cfg(body));
  const Value zero = body.constant(type, 0);
  for (const Block block : body.layout()) {
    if (body.op(body.terminator(block)) == Op::Ret) {
      body.setOperands(body.terminator(block),
                       std::array{dominators.dominates(home, block) ? value.value : zero});
    }
  }
  setResult(module, value.function, type);
}

} // namespace

void returnEarly(Search &search) {
  oneByOne(
      search, [&] { return returnsOf(search); },
      [](oracle::Case &candidate, const Return &choice) {
        returnValue(candidate.module, choice.value, choice.atOnce);
      });
}

void returnArgument(Search &search) {
  const auto list = [&] {
    const FunctionId function = outerFunction(search);
    std::vector<Site> arguments;
    for (uint32_t index = 0; function && index < search.module().body(function).valueCount();
         ++index) {
      if (search.module().body(function).op(Value{index}) == Op::Argument) {
        arguments.push_back({function, Value{index}});
      }
    }
    return arguments;
  };
  oneByOne(search, list, [](oracle::Case &candidate, Site argument) {
    ir::Body &body = candidate.module.body(argument.function);
    const Type type = body.type(argument.value);
    const uint32_t position = body.immediate(argument.value);
    body = ir::Body();
    const Value value = body.argument(position, type);
    const Block entry = body.createBlock();
    body.append(entry, body.create(Op::Ret, {}, std::array{value}));
    setResult(candidate.module, argument.function, type);
  });
}

void consumeByExtending(Search &search) {
  const auto list = [&] {
    std::vector<Return> returns = returnsOf(search);
    std::erase_if(returns, [&](const Return &choice) {
      const Type type = search.module().body(choice.value.function).type(choice.value.value);
      return !choice.atOnce || !type.isInteger() || type.isVector() || type.bits() >= kI64.bits();
    });
    return returns;
  };
  oneByOne(search, list, [](oracle::Case &candidate, const Return &choice) {
    const auto [function, value] = choice.value;
    ir::Body &body = candidate.module.body(function);
    const Value definition = body.definition(value);
    const Value extended = body.create(Op::ZExt, {kI64}, std::array{value});
    const bool isPhi = body.op(definition) == Op::Phi;
    body.insertBefore(isPhi ? body.firstNonPhi(body.blockOf(definition)) : body.next(definition),
                      extended);
    returnValue(candidate.module, {function, extended}, true);
  });
}

} // namespace lockstep::fuzz
