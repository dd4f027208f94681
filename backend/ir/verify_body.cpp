#include "backend/ir/cfg.h"
#include "backend/ir/dominators.h"
#include "backend/ir/local_names.h"
#include "backend/ir/try.h"
#include "backend/ir/typing.h"
#include "backend/ir/verifier.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <vector>

namespace lockstep::ir {
namespace {

class BodyVerifier {
public:
  BodyVerifier(const Module &module, FunctionId function, LoweredOps lowered)
      : module_(module), function_(function), body_(module.body(function)), lowered_(lowered),
        position_(body_.valueCount()) {}

  Result<void> verify() {
    // Edges can be followed only once every block is known to end in a well-formed terminator.
    for (const Block block : body_.layout()) {
      LOCKSTEP_TRY(checkBlock(block));
    }
    if (body_.layout().size() > 1) {
      cfg_.emplace(body_);
      dominators_.emplace(body_, *cfg_);
      phiOf_.resize(body_.blockCount());
    }
    for (const Block block : body_.layout()) {
      for (const Value value : body_.instructions(block)) {
        LOCKSTEP_TRY(body_.op(value) == Op::Phi ? checkPhi(value) : checkUses(value));
      }
    }
    return {};
  }

private:
  std::unexpected<Error> refuse(Value at, std::string_view complaint) const {
    const std::string &name = module_.function(function_).name;
    return fail(fmt::format("in @{}: {}", name, complaint), at ? body_.line(at) : 0);
  }

  template <typename Local> std::string nameOfLocal(Local local) const {
    return "%" + LocalNames(module_, function_).of(local);
  }

  Result<void> checkBlock(Block block) {
    if (!body_.terminator(block)) {
      return refuse(body_.last(block), fmt::format("block {} does not end in a branch or a return",
                                                   nameOfLocal(block)));
    }
    uint32_t position = 0;
    for (const Value value : body_.instructions(block)) {
      position_[value.index] = position++;
      LOCKSTEP_TRY(checkLeaves(value));
      if (lowered_ == LoweredOps::Allow && isInMaskForm(value)) {
        continue;
      }
      const Result<ResultTypes> types = checkTypes(module_, function_, draftOf(body_, value));
      if (!types) {
        return refuse(value, types.error().message);
      }
      if (*types != body_.resultTypes(value)) {
        return refuse(value, fmt::format("{} has the wrong result type", nameOf(body_.op(value))));
      }
      LOCKSTEP_TRY(checkPlace(value));
      LOCKSTEP_TRY(checkDirectCall(value));
    }
    return {};
  }

  /// A legalised vector comparison or select, whose mask has lanes as wide as its operands' are.
  bool isInMaskForm(Value value) const {
    const Op op = body_.op(value);
    const Type result = body_.type(value);
    if (!result.isVector() || (op != Op::ICmp && op != Op::FCmp && op != Op::Select)) {
      return false;
    }
    const auto type = [&](size_t index) { return body_.type(body_.operand(value, index)); };
    const Type mask = type(1).withElement(Type::integer(type(1).bits()));
    if (op == Op::Select) {
      return type(0) == mask && type(1) == result && type(2) == result;
    }
    return result == mask && type(0) == type(1) && type(0).isFloat() == (op == Op::FCmp);
  }

  Result<void> checkPlace(Value value) const {
    const Op op = body_.op(value);
    const Value previous = body_.previous(value);
    if (info(op).has(kLowered) && lowered_ == LoweredOps::Refuse) {
      return refuse(value, fmt::format("{} exists only inside the backend", nameOf(op)));
    }
    if (info(op).has(kTerminator) && body_.next(value)) {
      return refuse(value, fmt::format("{} must be the last instruction of its block", nameOf(op)));
    }
    if (op == Op::Phi && previous && body_.op(previous) != Op::Phi) {
      return refuse(value, "phis must come first in their block");
    }
    const bool inEntry = body_.blockOf(value) == body_.entry();
    if (op == Op::Phi && inEntry) {
      return refuse(value, "the entry block cannot have a phi");
    }
    if (op == Op::Slot && !inEntry) {
      return refuse(value, "a slot must stand in the entry block");
    }
    if (body_.details(value).tail == TailKind::Must && !isReturnedAtOnce(value)) {
      return refuse(value, "a musttail call must be followed by a ret of its results");
    }
    return {};
  }

  /// A pass may make a call direct that never runs, so only source code is held to this.
  Result<void> checkDirectCall(Value call) const {
    if (body_.op(call) != Op::Call || lowered_ == LoweredOps::Allow ||
        body_.op(body_.operand(call, 0)) != Op::FunctionAddress) {
      return {};
    }
    const Function &callee = module_.function(FunctionId{body_.immediate(body_.operand(call, 0))});
    if (callee.signature.index != body_.immediate(call)) {
      return refuse(call, fmt::format("call does not match the signature of @{}", callee.name));
    }
    return {};
  }

  bool isReturnedAtOnce(Value call) const {
    const Value next = body_.next(call);
    if (body_.op(next) != Op::Ret) {
      return false;
    }
    uint32_t result = call.index;
    return std::ranges::all_of(body_.operands(next),
                               [&](Value operand) { return operand.index == result++; });
  }

  Result<void> checkLeaves(Value user) const {
    for (const Value operand : body_.operands(user)) {
      if (operand.index < body_.valueCount() && !refersToSomething(operand)) {
        return refuse(user, fmt::format("{} uses an argument or address that does not exist",
                                        nameOf(body_.op(user))));
      }
    }
    return {};
  }

  bool refersToSomething(Value value) const {
    const uint32_t index = body_.immediate(value);
    const std::vector<Param> &params = module_.signature(function_).params;
    switch (body_.op(value)) {
    case Op::Argument:
      return index < params.size() && params[index].type == body_.type(value);
    case Op::GlobalAddress:
      return index < module_.globalCount() && body_.type(value) == kPtr;
    case Op::FunctionAddress:
      return index < module_.functionCount() && body_.type(value) == kPtr;
    case Op::BlockAddress:
      return index < body_.blockCount() && body_.first(Block{index}) &&
             Block{index} != body_.entry();
    default:
      return true;
    }
  }

  /// Whether `value` has been computed on every way to `user`, or to the end of `block`.
  bool isAvailable(Value value, Block block, Value user) const {
    const Value definition = body_.definition(value);
    if (body_.isLeaf(definition)) {
      return true;
    }
    const Block home = body_.blockOf(definition);
    if (home == block) {
      return !user || position_[definition.index] < position_[user.index];
    }
    if (!home) {
      return false;
    }
    return cfg_->isReachable(block) ? dominators_->dominates(home, block)
                                    : cfg_->rank(home) < cfg_->rank(block);
  }

  Result<void> checkUses(Value user) const {
    for (const Value operand : body_.operands(user)) {
      if (!isAvailable(operand, body_.blockOf(user), user)) {
        return refuse(user, fmt::format("{} uses {}, which is not computed on every path to it",
                                        nameOf(body_.op(user)), nameOfLocal(operand)));
      }
    }
    for (const Block target : body_.targets(user)) {
      if (!body_.first(target)) {
        return refuse(user, "a branch goes to a block that was removed");
      }
    }
    return {};
  }

  Result<void> checkPhi(Value phi) {
    const std::span<const Block> predecessors = cfg_->predecessors(body_.blockOf(phi));
    const std::span<const Block> sources = body_.targets(phi);
    for (const Block source : sources) {
      phiOf_[source.index] = phi;
    }
    for (const Block predecessor : predecessors) {
      if (phiOf_[predecessor.index] != phi) {
        return refuse(phi, fmt::format("phi {} has no value for {}", nameOfLocal(phi),
                                       nameOfLocal(predecessor)));
      }
    }
    if (sources.size() != predecessors.size()) {
      return refuse(phi,
                    fmt::format("phi {} names a block twice, or one that does not branch to it",
                                nameOfLocal(phi)));
    }
    for (size_t index = 0; index < sources.size(); ++index) {
      const Value operand = body_.operand(phi, index);
      if (!isAvailable(operand, sources[index], Value{})) {
        return refuse(phi, fmt::format("phi {} uses {}, which is not computed on every path to {}",
                                       nameOfLocal(phi), nameOfLocal(operand),
                                       nameOfLocal(sources[index])));
      }
    }
    return {};
  }

  const Module &module_;
  FunctionId function_;
  const Body &body_;
  LoweredOps lowered_;
  std::vector<uint32_t> position_;
  /// For each block, the last phi seen to take a value from it.
  std::vector<Value> phiOf_;
  /// A single block needs neither.
  std::optional<Cfg> cfg_;
  std::optional<Dominators> dominators_;
};

} // namespace

Result<void> verifyBody(const Module &module, FunctionId function, LoweredOps lowered) {
  return BodyVerifier(module, function, lowered).verify();
}

} // namespace lockstep::ir
