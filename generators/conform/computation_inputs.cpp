#include "generators/conform/computation_inputs.h"

#include "backend/ir/bits.h"
#include "backend/ir/float_bits.h"
#include "oracle/reference/values/evaluate.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace lockstep::generators::conform {
namespace {

/// Operands of at most 8 bits take every value, if together they have no more bits than this.
constexpr unsigned kExhaustiveBits = 11;
/// The same, for a form without flags whose operands are all opaque.
constexpr unsigned kExhaustivePlainBits = 16;
/// Room for every pair of boundary values.
constexpr size_t kMostCombinations = 600;
constexpr size_t kMostLoadedCombinations = 128;
constexpr size_t kScalarConstants = 16;
constexpr size_t kSplatConstants = 3;
constexpr size_t kMixedConstants = 2;

bool isFree(char source) { return source == kOpaque || source == kFromMemory; }
bool isConstant(char source) { return source == kConstant; }

bool isLaneWise(const Form &form) {
  const auto matches = [&](Type type) { return type.lanes() == form.results.first.lanes(); };
  return form.op != Op::Shuffle && form.op != Op::Bitcast &&
         std::ranges::all_of(form.operands, matches) &&
         std::ranges::all_of(form.operands, [&](Type type) {
           return type.isVector() == form.results.first.isVector() && !type.isPointer();
         });
}

/// The bits of all the free operands, if they are few enough to try every value, or else 0.
unsigned exhaustiveBits(const Form &form, std::string_view sources) {
  unsigned bits = 0;
  for (size_t index = 0; index < sources.size(); ++index) {
    const Type type = form.operands[index];
    if (isFree(sources[index])) {
      if (type.bits() > kBitsPerByte) {
        return 0;
      }
      bits += type.bits();
    }
  }
  const bool isPlain = form.details.flags == kNoFlags && !form.operands.front().isVector() &&
                       sources.find_first_not_of(kOpaque) == std::string_view::npos;
  return bits <= (isPlain ? kExhaustivePlainBits : kExhaustiveBits) ? bits : 0;
}

std::vector<Bits> valuesBelow(size_t bound) {
  std::vector<Bits> values(bound);
  std::iota(values.begin(), values.end(), Bits{0});
  return values;
}

Domain domainOf(const Form &form, size_t operand, char source, bool exhaustive) {
  const Type type = form.operands[operand];
  const bool picksLane = form.op == Op::ExtractElement || form.op == Op::InsertElement;
  if (picksLane && operand + 1 == form.operands.size()) {
    return {type, valuesBelow(form.operands.front().lanes())};
  }
  if (type.isPointer()) {
    return {type, valuesBelow(3)};
  }
  if (exhaustive && isFree(source)) {
    return {type, valuesBelow(size_t{1} << type.bits())};
  }
  const bool isAlone = form.operands.size() == 1 && isFree(source) && isLaneWise(form);
  return {type, isAlone ? conversionValues(type.element()) : boundaryValues(type.element())};
}

/// Whether one lane of a lane-wise form has a value.
bool isDefined(const Form &form, const Combination &lanes) {
  std::vector<oracle::Known> values;
  values.reserve(lanes.size());
  for (size_t index = 0; index < lanes.size(); ++index) {
    values.push_back(oracle::Known::exact(form.operands[index].element(), {&lanes[index], 1}));
  }
  std::vector<const oracle::Known *> operands;
  operands.reserve(values.size());
  for (const oracle::Known &value : values) {
    operands.push_back(&value);
  }
  const ir::ResultTypes types{form.results.first.element(), form.results.second.element()};
  const auto results = oracle::evaluate(form.op, form.details, types, operands);
  return results && !results->first.hasPoison();
}

/// The operands of one kind, and the values that they take together.
class Side {
public:
  Side(const Form &form, std::string_view sources, bool (*belongs)(char), size_t most)
      : sources_(sources), belongs_(belongs) {
    const bool exhaustive = exhaustiveBits(form, sources) != 0;
    for (size_t index = 0; index < sources.size(); ++index) {
      if (belongs(sources[index])) {
        domains.push_back(domainOf(form, index, sources[index], exhaustive));
      }
    }
    values = combinations(domains, most);
  }

  /// Puts one of `values` in its places among all the operands.
  void place(const Combination &own, Combination &all) const {
    auto next = own.begin();
    for (size_t index = 0; index < sources_.size(); ++index) {
      if (belongs_(sources_[index])) {
        all[index] = *next++;
      } else if (sources_[index] == kSameAsBefore) {
        all[index] = all[index - 1];
      }
    }
  }

  std::vector<Domain> domains;
  std::vector<Combination> values;

private:
  std::string_view sources_;
  bool (*belongs_)(char);
};

/// One undefined lane would cost a whole call. So a value goes if it is undefined with all of the
/// other side's; the reference drops the few calls that are undefined even so.
void keepDefined(const Form &form, Side &side, const Side &other) {
  Combination all(form.operands.size());
  std::erase_if(side.values, [&](const Combination &own) {
    return std::ranges::none_of(other.values, [&](const Combination &others) {
      other.place(others, all);
      side.place(own, all);
      return isDefined(form, all);
    });
  });
}

template <typename Item> void keepFirst(std::vector<Item> &items, size_t count) {
  items.resize(std::min(items.size(), count));
}

/// Splats, which compilers treat apart, and then vectors whose lanes differ.
std::vector<Row> constantRows(Side side) {
  if (std::ranges::none_of(side.domains, [](const Domain &each) { return each.type.isVector(); })) {
    keepFirst(side.values, kScalarConstants * side.domains.size() + (side.domains.empty() ? 1 : 0));
    return packLanes(side.domains, side.values);
  }
  std::vector<Row> rows = packLanes(side.domains, side.values);
  keepFirst(rows, kMixedConstants);
  // Past 0 and 1, which only make the op vanish.
  for (size_t count = 0; count < std::min(kSplatConstants, side.values.size()); ++count) {
    const Combination &splat = side.values[(2 * count + 3) % side.values.size()];
    rows.push_back(packLanes(side.domains, {splat}).front());
  }
  return rows;
}

/// Boundary values drown each other in a reduction, so these rows have one lane that stands out.
void addLoneLanes(std::vector<Row> &rows, size_t operand) {
  const Row model = rows.front();
  const Type type = model[operand].type;
  const std::vector<Bits> backgrounds = type.isFloat()
                                            ? std::vector{ir::fromDouble(type.element(), 1.0)}
                                            : std::vector<Bits>{0, 1, ir::lowMask(type.bits())};
  for (size_t lane = 0; lane < type.lanes(); ++lane) {
    for (const Bits background : backgrounds) {
      std::vector<Bits> &lanes = rows.emplace_back(model)[operand].lanes;
      std::ranges::fill(lanes, background);
      lanes[lane] = irregularValue(type.element(), lane) - 1;
    }
    std::vector<Bits> &lanes = rows.emplace_back(model)[operand].lanes;
    for (size_t other = 0; other < lanes.size(); ++other) {
      lanes[other] = irregularValue(type.element(), lane + other);
    }
  }
}

} // namespace

bool hasManyCalls(const Form &form, std::string_view sources) {
  return exhaustiveBits(form, sources) > kExhaustiveBits;
}

ComputationInputs inputsFor(const Form &form, std::string_view sources) {
  const unsigned bits = exhaustiveBits(form, sources);
  const size_t sample = sources.contains(kFromMemory) ? kMostLoadedCombinations : kMostCombinations;
  Side calls(form, sources, isFree, bits != 0 ? size_t{1} << bits : sample);
  Side constants(form, sources, isConstant, 4 * kScalarConstants);
  if (isLaneWise(form)) {
    if (!constants.domains.empty()) {
      keepDefined(form, constants, calls);
    }
    if (form.results.first.isVector()) {
      keepDefined(form, calls, constants);
    }
  }
  ComputationInputs inputs{constantRows(std::move(constants)),
                           packLanes(calls.domains, calls.values)};
  if (!isLaneWise(form) && !calls.domains.empty() && calls.domains.back().type.isVector()) {
    addLoneLanes(inputs.calls, calls.domains.size() - 1);
  }
  return inputs;
}

} // namespace lockstep::generators::conform
