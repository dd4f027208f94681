#include "generators/writer/helpers.h"

#include <fmt/format.h>

#include <span>
#include <vector>

namespace lockstep::generators {
namespace {

constexpr uint32_t kMaxRecursion = 6;

/// Functions of one signature that call each other while their fuel lasts.
class Helpers {
public:
  explicit Helpers(Scribe &caller)
      : caller_(caller), owner_(caller.writer.owner()), random_(caller.random),
        result_(caller.operands.anyType()), params_(random_.between(1, 3), result_) {
    if (random_.oneIn(3)) {
      params_.back() = caller.operands.anyType();
    }
    Signature signature{.results = {result_}, .params = {params_.begin(), params_.end()}};
    if (random_.oneIn(3)) {
      tank_ = owner_.addGlobal(kI32, 1, kI32.storeSize());
    } else {
      signature.params.emplace_back(kI32);
    }
    for (uint32_t count = random_.oneIn(4) ? 2 : 1; count > 0; --count) {
      declare(signature);
    }
  }

  void write() {
    for (const FunctionId function : functions_) {
      define(function);
    }
    for (uint32_t count = random_.between(1, 2); count > 0; --count) {
      call(caller_, caller_.operands.below(kI32, kMaxRecursion));
    }
  }

private:
  void declare(const Signature &signature) {
    Module &module = owner_.module();
    functions_.push_back(
        module.addFunction({.name = fmt::format("helper{}", module.functionCount()),
                            .signature = module.addSignature(signature),
                            .linkage = Linkage::Internal,
                            .noInline = random_.oneIn(2)}));
  }

  void call(Scribe &scribe, Value fuel) {
    std::vector<Value> arguments;
    arguments.reserve(params_.size() + 1);
    for (const Type type : params_) {
      arguments.push_back(random_.oneIn(2) ? scribe.operands.constant(type)
                                           : scribe.operands.variable(type));
    }
    if (tank_) {
      scribe.builder.store(fuel, scribe.builder.address(tank_));
    } else {
      arguments.push_back(fuel);
    }
    scribe.operands.add(scribe.builder.call(random_.pick(functions_), arguments));
  }

  /// Leaves the block in which the function does not go deeper as the current one.
  void writeDescent(Scribe &scribe) {
    Builder &builder = scribe.builder;
    const Block bottom = builder.createBlock();
    if (random_.oneIn(2)) {
      const Value stops = scribe.expressions.comparison(scribe.writer.arguments().front());
      if (scribe.writer.typeOf(stops) == kI1) {
        const Block further = builder.createBlock();
        builder.condBr(stops, bottom, further);
        builder.setBlock(further);
      }
    }
    const Value fuel =
        tank_ ? builder.load(kI32, builder.address(tank_)) : scribe.writer.arguments().back();
    const Block deeper = builder.createBlock();
    builder.condBr(builder.icmp(Predicate::Eq, fuel, builder.integer(kI32, 0)), bottom, deeper);
    builder.setBlock(deeper);
    const size_t scope = scribe.openScope();
    scribe.expressions.steps(random_.below(2));
    call(scribe, builder.sub(fuel, builder.integer(kI32, 1)));
    scribe.expressions.steps(random_.below(2));
    builder.ret(scribe.mergeScope(scope, result_));
    builder.setBlock(bottom);
  }

  void define(FunctionId function) {
    Scribe scribe(owner_, caller_.operands.swarm(), function);
    // What a helper compares its arguments with should be related to what it is given.
    scribe.operands.constants() = caller_.operands.constants();
    if (!random_.oneIn(4)) {
      writeDescent(scribe);
    }
    const size_t scope = scribe.openScope();
    scribe.expressions.steps(random_.below(4));
    scribe.builder.ret(scribe.mergeScope(scope, result_));
    scribe.writer.finish();
    caller_.operands.constants() = scribe.operands.constants();
  }

  Scribe &caller_;
  CaseWriter &owner_;
  Random &random_;
  Type result_;
  std::vector<Type> params_;
  /// The global that holds the fuel. With none, it is the last argument.
  GlobalId tank_;
  std::vector<FunctionId> functions_;
};

} // namespace

void writeHelperCalls(Scribe &scribe) { Helpers(scribe).write(); }

} // namespace lockstep::generators
