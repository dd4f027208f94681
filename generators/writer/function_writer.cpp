#include "generators/writer/function_writer.h"

#include "backend/ir/typing.h"
#include "generators/values/patterns.h"
#include "oracle/reference/values/evaluate.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace lockstep::generators {
namespace {

using oracle::Known;
using oracle::Lane;

constexpr size_t kUsualValueCount = 32;

/// Anchors differ in kind, so that what holds on all of them holds on most inputs.
using PatternSource = Bits (*)(Random &, Type);
constexpr std::array<PatternSource, kAnchorCount> kAnchorPatterns = {
    uniformPattern, smallPattern, specialPattern, specialPattern};

bool hasOneResult(const Known &known) {
  return std::ranges::all_of(known.lanes, [](const Lane &lane) {
    return lane.isExact() || (lane.anyNan && !lane.poison);
  });
}

Known filled(Type type, const Lane &lane) {
  Known known{.type = type};
  known.lanes.assign(type.lanes(), lane);
  return known;
}

std::vector<Bits> bitsOf(const Known &known) {
  std::vector<Bits> lanes;
  lanes.reserve(known.lanes.size());
  for (const Lane &lane : known.lanes) {
    lanes.push_back(lane.bits);
  }
  return lanes;
}

ir::Draft draftOf(const Instruction &instruction) {
  return {instruction.op, instruction.operands, instruction.details, instruction.type, {}};
}

FunctionId addSubjectFunction(Module &module) {
  return module.addFunction(fmt::format("f{}", module.functionCount()), {});
}

} // namespace

FunctionWriter::FunctionWriter(CaseWriter &owner)
    : FunctionWriter(owner, addSubjectFunction(owner.module())) {
  isSubject_ = true;
}

FunctionWriter::FunctionWriter(CaseWriter &owner, FunctionId helper)
    : owner_(owner), function_(helper), isSubject_(false),
      builder_(owner.module(), helper, BuilderOptions::verbatim()),
      body_(owner.module().body(helper)), signature_(owner.module().signature(helper)) {
  facts_.reserve(kUsualValueCount);
  for (unsigned index = 0; index < signature_.params.size(); ++index) {
    arguments_.push_back(builder_.argument(index));
  }
}

Value FunctionWriter::addArgument(Param param, Domain domain) {
  const Value argument = body_.argument(static_cast<uint32_t>(arguments_.size()), param.type);
  signature_.params.push_back(param);
  arguments_.push_back(argument);
  domains_.push_back(domain);
  facts_.resize(body_.valueCount());
  invent(facts_[argument.index], param.type, domain);
  facts_[argument.index].certain = true;
  return argument;
}

void FunctionWriter::invent(Fact &fact, Type type, const Domain &domain) {
  for (unsigned anchor = 0; anchor < kAnchorCount; ++anchor) {
    Known &known = fact.samples[anchor];
    known = filled(type, {});
    for (unsigned lane = 0; lane < type.lanes(); ++lane) {
      // Half of the anchors are splats, so that a flag need not hold for many different lanes.
      known.lanes[lane].bits = lane > 0 && anchor % 2 == 1
                                   ? known.lanes[0].bits
                                   : domain.fit(type, kAnchorPatterns[anchor](random(), type));
    }
  }
  fact.known = true;
}

FunctionWriter::Fact &FunctionWriter::fact(Value value) {
  facts_.resize(body_.valueCount());
  Fact &fact = facts_[value.index];
  if (fact.known) {
    return fact;
  }
  const Type type = typeOf(value);
  if (body_.isConstant(value)) {
    fact.samples.fill(Known::exact(type, body_.lanes(value)));
  } else if (body_.op(value) == Op::Poison || body_.op(value) == Op::Undef) {
    fact.samples.fill(filled(type, {.poison = true}));
  } else {
    invent(fact, type, {});
    return fact;
  }
  fact.known = true;
  fact.certain = true;
  return fact;
}

void FunctionWriter::evaluate(const Instruction &instruction, ir::ResultTypes types,
                              Evaluation &evaluation) {
  bool certain = true;
  for (const Value operand : instruction.operands) {
    certain = fact(operand).certain && certain;
  }
  const AnchorSet anchors = active();
  llvm::SmallVector<const Known *, 3> operands(instruction.operands.size());
  for (unsigned anchor = 0; anchor < kAnchorCount; ++anchor) {
    for (size_t index = 0; index < operands.size(); ++index) {
      operands[index] = &facts_[instruction.operands[index].index].samples[anchor];
    }
    auto results = oracle::evaluate(instruction.op, instruction.details, types, operands);
    if (!results) {
      results = {filled(types.first, {.poison = true}), {}};
    }
    evaluation.undefined[anchor] =
        anchors[anchor] && !(hasOneResult(results->first) && hasOneResult(results->second));
    evaluation.first.samples[anchor] = std::move(results->first);
    evaluation.second.samples[anchor] = std::move(results->second);
  }
  evaluation.first.known = evaluation.second.known = true;
  evaluation.first.certain = evaluation.second.certain = certain;
}

Value FunctionWriter::commit(const Instruction &instruction, Evaluation &evaluation) {
  const Value value =
      builder_.emit(instruction.op, instruction.operands, instruction.details, instruction.type);
  if (instruction.details.flags != kNoFlags && !evaluation.first.certain) {
    owner_.noteGuessedFlag();
  }
  facts_.resize(body_.valueCount());
  facts_[value.index] = std::move(evaluation.first);
  if (const Value second = body_.second(value)) {
    facts_[second.index] = std::move(evaluation.second);
  }
  return value;
}

bool FunctionWriter::varies(const Fact &fact) const {
  const AnchorSet anchors = active();
  const Known *previous = nullptr;
  for (unsigned anchor = 0; anchor < kAnchorCount; ++anchor) {
    if (!anchors[anchor]) {
      continue;
    }
    const Known &known = fact.samples[anchor];
    if (previous != nullptr &&
        !std::ranges::equal(known.lanes, previous->lanes, {}, &Lane::bits, &Lane::bits)) {
      return true;
    }
    previous = &known;
  }
  return false;
}

bool FunctionWriter::collapses(const Instruction &instruction, const Fact &result) {
  // So few anchors say little of a single bit, and the solver flips comparisons later.
  if (result.samples[0].type.bits() == 1 || varies(result)) {
    return false;
  }
  return std::ranges::any_of(instruction.operands,
                             [&](Value operand) { return varies(fact(operand)); });
}

bool FunctionWriter::giveUp(AnchorSet anchors, unsigned anchorsKept) {
  const AnchorSet left = live_ & ~anchors;
  if (left != live_ && left.count() < anchorsKept) {
    return false;
  }
  live_ = left;
  return true;
}

Value FunctionWriter::tryEmit(const Instruction &instruction, Tolerance tolerance) {
  const auto types = ir::checkTypes(owner_.module(), function_, draftOf(instruction));
  if (!types || owner_.profile().avoids(body_, instruction.op, instruction.operands, *types)) {
    return {};
  }
  Evaluation evaluation;
  evaluate(instruction, *types, evaluation);
  if (!tolerance.collapse && collapses(instruction, evaluation.first)) {
    return {};
  }
  const bool accepted = tolerance.poison || giveUp(evaluation.undefined, tolerance.anchorsKept);
  return accepted ? commit(instruction, evaluation) : Value{};
}

Value FunctionWriter::emit(const Instruction &instruction) {
  const auto types = ir::checkTypes(owner_.module(), function_, draftOf(instruction));
  if (!types) {
    owner_.noteFault(types.error());
    return instruction.operands.front();
  }
  Evaluation evaluation;
  evaluate(instruction, *types, evaluation);
  return commit(instruction, evaluation);
}

Value FunctionWriter::compare(Predicate predicate, Value x, Value y) {
  return emit({typeOf(x).isFloat() ? Op::FCmp : Op::ICmp, {x, y}, {.predicate = predicate}});
}

bool FunctionWriter::require(Value value, unsigned anchorsKept) {
  AnchorSet undefined;
  for (unsigned anchor = 0; anchor < kAnchorCount; ++anchor) {
    undefined[anchor] = !hasOneResult(sample(value, anchor));
  }
  return giveUp(undefined & active(), anchorsKept);
}

bool FunctionWriter::reviveAnchors() {
  active_.set();
  return !std::exchange(live_, active_).all();
}

void FunctionWriter::rollBack(const Checkpoint &checkpoint) {
  const Block block = builder_.currentBlock();
  while (body_.last(block) != checkpoint.last) {
    body_.remove(body_.last(block));
  }
  live_ = checkpoint.live;
}

std::vector<Bits> FunctionWriter::anySample(Value value) {
  unsigned anchor = random().below(kAnchorCount);
  while (!active()[anchor]) {
    anchor = (anchor + 1) % kAnchorCount;
  }
  return bitsOf(sample(value, anchor));
}

bool FunctionWriter::always(Value value, llvm::function_ref<bool(Bits)> test) {
  const auto passes = [&](const Lane &lane) { return lane.isExact() && test(lane.bits); };
  for (unsigned anchor = 0; anchor < kAnchorCount; ++anchor) {
    if (active()[anchor] && !std::ranges::all_of(sample(value, anchor).lanes, passes)) {
      return false;
    }
  }
  return isCertain(value);
}

AnchorSet FunctionWriter::where(Value value, Bits bits) {
  AnchorSet anchors;
  for (unsigned anchor = 0; anchor < kAnchorCount; ++anchor) {
    anchors[anchor] = sample(value, anchor).lanes[0].bits == bits;
  }
  return anchors & active();
}

bool FunctionWriter::isUsed(Value value) {
  facts_.resize(body_.valueCount());
  for (; searched_ < body_.valueCount(); ++searched_) {
    if (const Value user{searched_}; body_.blockOf(user)) {
      for (const Value operand : body_.operands(user)) {
        facts_[operand.index].used = true;
      }
    }
  }
  return facts_[value.index].used;
}

void FunctionWriter::equate(Value value, Value source) {
  const Fact &from = fact(source);
  Fact &to = facts_[value.index];
  to.samples = from.samples;
  to.certain = from.certain;
  to.known = true;
}

void FunctionWriter::equate(Value value, Value source, AnchorSet anchors) {
  const Fact &from = fact(source);
  Fact &to = fact(value);
  for (unsigned anchor = 0; anchor < kAnchorCount; ++anchor) {
    if (anchors[anchor]) {
      to.samples[anchor] = from.samples[anchor];
    }
  }
  to.certain = to.certain && from.certain;
}

void FunctionWriter::addIncoming(Value phi, Value x, Block from) {
  builder_.addIncoming(phi, x, from);
  markUsed(x);
}

void FunctionWriter::declareResults(std::vector<Param> results) {
  signature_.results = std::move(results);
  const SignatureId signature = owner_.module().addSignature(signature_);
  owner_.module().function(function_).signature = signature;
}

std::vector<oracle::Call> FunctionWriter::anchorCalls() {
  std::vector<oracle::Call> calls;
  for (unsigned anchor = 0; anchor < kAnchorCount; ++anchor) {
    oracle::Call call{.function = function_};
    for (size_t index = 0; index < arguments_.size(); ++index) {
      const Known &known = sample(arguments_[index], anchor);
      call.arguments.push_back({known.type, bitsOf(known), domains_[index].base});
    }
    if (live_[anchor] &&
        std::ranges::find(calls, call.arguments, &oracle::Call::arguments) == calls.end()) {
      calls.push_back(std::move(call));
    }
  }
  return calls;
}

void FunctionWriter::finish() {
  if (isSubject_) {
    declareResults(signature_.results);
    owner_.addSubject({function_, domains_, anchorCalls(), rows_, mayNotEnd_});
  }
  if (const Result<void> finished = builder_.finish(); !finished) {
    owner_.noteFault(finished.error());
  }
}

} // namespace lockstep::generators
