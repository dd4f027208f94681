#include "oracle/formats/lowered/lowered.h"

#include "backend/codegen/legalize/legalize.h"
#include "backend/codegen/legalize/rewriter.h"
#include "oracle/formats/lowered/expansions.h"

namespace lockstep::oracle {
namespace {

namespace legalizer = codegen::legalizer;

class PartsInOrder final : public legalizer::CallingConvention {
public:
  legalizer::Convention describe(Module &module, SignatureId signature) const override {
    legalizer::Convention convention{.original = module.signature(signature)};
    Signature legal{.variadic = convention.original.variadic};
    for (const Param &result : convention.original.results) {
      appendParts(legal.results, result);
    }
    convention.returnsInMemory = legal.results.size() > 2;
    if (convention.returnsInMemory) {
      legal.results = {kPtr};
      legal.params = {kPtr};
    }
    const auto first = static_cast<uint32_t>(legal.params.size());
    for (const Param &param : convention.original.params) {
      appendParts(legal.params, param);
    }
    convention.legalParamCount = static_cast<uint32_t>(legal.params.size());
    for (uint32_t place = first; place < convention.legalParamCount; ++place) {
      convention.places.push_back(place);
    }
    convention.legal = module.addSignature(legal);
    return convention;
  }

  Value lowerVaArg(legalizer::Rewriter &out, Type type, Value list) const override {
    constexpr Details kAccess{.alignment = legalizer::kWordBytes};
    const Value next = out.load(kPtr, list, 0, kAccess);
    out.store(out.addOffset(next, out.constant(kI64, legalizer::kWordBytes)), list, 0, kAccess);
    return out.load(type, next, 0, kAccess);
  }

  void finishVaStart(legalizer::Rewriter & /*out*/, Value /*list*/) const override {}

private:
  static void appendParts(std::vector<Param> &params, Param param) {
    const legalizer::Parts parts = legalizer::passedPartsOf(param.type);
    param.type = parts.type;
    params.insert(params.end(), parts.count, param);
  }
};

class FormatLegality final : public codegen::Legality {
public:
  FormatLegality(const PartsInOrder &convention, const InstructionTest &has)
      : Legality(convention), has_(has) {}

  bool selects(const ir::Body &body, Value instruction) const override {
    return has_(body, instruction);
  }

private:
  const InstructionTest &has_;
};

} // namespace

void lowerTo(Module &module, const Repertoire &repertoire) {
  const PartsInOrder convention;
  codegen::legalize(module, FormatLegality(convention, repertoire.has));
  for (const FunctionId function : ir::functionsOf(module)) {
    expandOps(module.body(function), repertoire.lacks);
  }
}

std::vector<Choice> choicesOf(const ir::Body &body, Value terminator) {
  const std::span<const Block> targets = body.targets(terminator);
  std::vector<Choice> choices;
  for (size_t index = 1; index < targets.size(); ++index) {
    const uint64_t value = body.op(terminator) == Op::Switch
                               ? static_cast<uint64_t>(body.bits(body.operand(terminator, index)))
                               : numberOfBlock(targets[index]);
    choices.push_back({value, targets[index]});
  }
  return choices;
}

} // namespace lockstep::oracle
