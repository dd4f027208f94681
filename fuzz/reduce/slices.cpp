#include "fuzz/reduce/slices.h"

#include "generators/edit/body_copy.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace lockstep::fuzz {
namespace {

/// For one expression in a loop.
constexpr unsigned kMostRows = 48;

struct Slice {
  /// Operands come before their users, so the root is last.
  std::vector<Value> instructions;
  std::vector<Value> inputs;
  /// Where it went.
  FunctionId function;
  unsigned rows = 0;
};

class Slicer {
public:
  Slicer(const Module &module, const SliceRules &rules) : module_(module), rules_(rules) {
    for (const FunctionId function : ir::functionsOf(module)) {
      const ir::Body &body = module.body(function);
      const std::vector<uint32_t> uses = generators::countUses(body);
      for (const Value root : generators::instructionsOf(body)) {
        if (isSliceable(body, root) && (!rules.isRoot || rules.isRoot({function, root}))) {
          addSlice({function, root}, uses);
        }
      }
    }
  }

  void sample(const Trace &trace, Site root) {
    const auto found = slices_.find(root);
    if (found == slices_.end() || found->second.rows == kMostRows) {
      return;
    }
    Slice &slice = found->second;
    oracle::Call call{slice.function};
    for (const Value input : slice.inputs) {
      call.arguments.push_back(*trace.datum({root.function, input}));
    }
    slice.rows += addCall(std::move(call)) ? 1 : 0;
  }

  oracle::Case finish() && {
    // What never ran can still crash a compiler. Few ops are undefined on ones.
    for (const FunctionId function : ir::functionsOf(result_.module)) {
      if (rows_[function].empty()) {
        oracle::Call call{function};
        for (const Param &param : result_.module.signature(function).params) {
          call.arguments.push_back({param.type, std::vector<Bits>(param.type.lanes(), 1)});
        }
        addCall(std::move(call));
      }
    }
    return std::move(result_);
  }

private:
  bool addCall(oracle::Call call) {
    std::vector<Bits> row;
    for (const oracle::Datum &argument : call.arguments) {
      row.insert(row.end(), argument.lanes.begin(), argument.lanes.end());
    }
    const bool isNew = rows_[call.function].insert(std::move(row)).second;
    if (isNew) {
      result_.calls.push_back(std::move(call));
    }
    return isNew;
  }

  void collect(Slice &slice, Site site, unsigned depth) const {
    const ir::Body &body = module_.body(site.function);
    for (const Value operand : body.operands(site.value)) {
      const Site part{site.function, body.definition(operand)};
      if (body.isConstant(operand) || std::ranges::count(slice.instructions, part.value) != 0 ||
          std::ranges::count(slice.inputs, operand) != 0) {
        continue;
      }
      if (depth > 1 && isSliceable(body, part.value) && (!rules_.isPart || rules_.isPart(part))) {
        collect(slice, part, depth - 1);
      } else {
        slice.inputs.push_back(operand);
      }
    }
    slice.instructions.push_back(site.value);
  }

  /// The slice as the only function of a module.
  static Module extract(const ir::Body &source, const Slice &slice, std::vector<Value> results) {
    Signature signature;
    for (const Value input : slice.inputs) {
      signature.params.emplace_back(source.type(input));
    }
    for (const Value result : results) {
      signature.results.emplace_back(source.type(result));
    }
    Module module;
    ir::Body &body = module.body(module.addFunction("f", signature));
    const Block entry = body.createBlock();
    generators::BodyCopy copy(source, body);
    for (uint32_t index = 0; index < slice.inputs.size(); ++index) {
      copy.bind(slice.inputs[index], body.argument(index, signature.params[index].type));
    }
    for (const Value instruction : slice.instructions) {
      copy.copyInstruction(instruction, entry);
    }
    for (Value &result : results) {
      result = copy.valueFor(result);
    }
    body.append(entry, body.create(Op::Ret, {}, results));
    return module;
  }

  void addSlice(Site root, const std::vector<uint32_t> &uses) {
    const ir::Body &source = module_.body(root.function);
    Slice slice;
    collect(slice, root, rules_.depth);
    std::vector<Value> results = generators::resultsOf(source, root.value);
    if (results.size() == 2) {
      std::erase_if(results, [&](Value result) { return uses[result.index] == 0; });
    }
    Module alone = extract(source, slice, std::move(results));
    FunctionId &function = functions_[toString(alone)];
    if (!function) {
      const FunctionId only{0};
      function = result_.module.addFunction(fmt::format("f{}", result_.module.functionCount()),
                                            alone.signature(only));
      result_.module.body(function) = std::move(alone.body(only));
    }
    slice.function = function;
    slices_.emplace(root, std::move(slice));
  }

  const Module &module_;
  const SliceRules &rules_;
  oracle::Case result_;
  std::map<Site, Slice> slices_;
  std::map<std::string, FunctionId> functions_;
  std::map<FunctionId, std::set<std::vector<Bits>>> rows_;
};

} // namespace

bool isSliceable(const ir::Body &body, Value instruction) {
  const auto isPointer = [&](Value value) { return body.type(value).isPointer(); };
  return ir::info(body.op(instruction)).isComputation() && !isPointer(instruction) &&
         std::ranges::none_of(body.operands(instruction), isPointer);
}

oracle::Case sliceOut(const Module &module, std::span<const oracle::Call> calls,
                      const oracle::ReferenceLimits &limits, const SliceRules &rules) {
  Slicer slicer(module, rules);
  const Trace trace(module, calls, limits,
                    [&](const Trace &soFar, Site site) { slicer.sample(soFar, site); });
  return std::move(slicer).finish();
}

} // namespace lockstep::fuzz
