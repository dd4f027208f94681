#include "generators/idiom/idiom.h"

#include "generators/idiom/instance.h"
#include "generators/idiom/library.h"
#include "generators/writer/branches.h"
#include "generators/writer/strands.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>
#include <vector>

namespace lockstep::generators {
namespace {

using idiom::Ladder;
using idiom::Pattern;
using idiom::Setting;
using idiom::Twist;

constexpr unsigned kFunctions = 8;
constexpr unsigned kStrands = 12;
constexpr unsigned kAttempts = 4;
constexpr unsigned kMaxArguments = 6;
constexpr std::array kMutationChances = {0U, 0U, 4U, 8U, 16U};
constexpr std::array kNarrowFlagChances = {0U, 20U, 50U, 80U};

struct Library {
  std::vector<Pattern> general = idiom::parsePatterns(idiom::kGeneralShapes).value();
  std::vector<Pattern> bits = idiom::parsePatterns(idiom::kBitIdioms).value();
  std::vector<Pattern> arithmetic = idiom::parsePatterns(idiom::kArithmeticIdioms).value();
  std::vector<Pattern> floats = idiom::parsePatterns(idiom::kFloatIdioms).value();
  std::vector<Pattern> vectors = idiom::parsePatterns(idiom::kVectorIdioms).value();
};

/// What the strands of one function have in common.
struct Subjects {
  bool floats = false;
  bool vectors = false;
};

const Pattern &drawPattern(Random &random, Subjects subjects) {
  static const Library library;
  const std::vector<Pattern> *topic =
      random.pick({&library.general, &library.general, &library.bits, &library.bits,
                   &library.arithmetic, &library.arithmetic, &library.arithmetic});
  if (subjects.vectors && random.oneIn(subjects.floats ? 4 : 2)) {
    topic = &library.vectors;
  } else if (subjects.floats) {
    topic = &library.floats;
  }
  return (*topic)[random.below(topic->size())];
}

/// Mostly halves and doubles, which is what idioms expect, and sometimes just any other widths.
Ladder drawIntegerLadder(Random &random, const Dialect &dialect, Type home) {
  const unsigned least = dialect.oddWidths ? 1 : kBitsPerByte;
  const unsigned most = dialect.wideIntegers ? kMaxIntegerBits : kI64.bits();
  std::vector<unsigned> widths = {home.bits()};
  const auto add = [&](unsigned width) {
    if (width >= least && width <= most && std::ranges::find(widths, width) == widths.end()) {
      widths.push_back(width);
    }
  };
  for (const unsigned width : {home.bits() / 2, home.bits() * 2}) {
    add(random.oneIn(3) ? drawInteger(random, dialect).bits() : width);
  }
  while (widths.size() < 3) {
    add(random.oneIn(2) ? std::ranges::min(widths) / 2 : drawInteger(random, dialect).bits());
  }
  std::ranges::sort(widths);
  Ladder ladder;
  for (const unsigned width : widths) {
    ladder.home += width < home.bits() ? 1 : 0;
    ladder.rungs.push_back(Type::integer(width));
  }
  return ladder;
}

Setting drawSetting(Random &random, const Dialect &dialect, Subjects subjects, Type integer) {
  Setting setting;
  setting.integers = drawIntegerLadder(random, dialect, integer);
  setting.floats.rungs = dialect.halves ? std::vector{kF16, kF32, kF64} : std::vector{kF32, kF64};
  setting.floats.home = static_cast<int>(random.below(setting.floats.rungs.size()));
  if (subjects.vectors) {
    const Type element = subjects.floats ? setting.floats.rungs[setting.floats.home] : integer;
    const unsigned lanes = drawVector(random, dialect, element).lanes();
    const unsigned widest = std::max(element.bits(), setting.integers.rungs.back().bits());
    setting.shape = Type::vector(kI1, std::min(lanes, kMaxVectorBits / widest));
  }
  return setting;
}

/// Moves the setting to a value's type, so that the next pattern can take it as its input.
void follow(Setting &setting, Value value, Type type) {
  setting.inputs = {value};
  for (Ladder *ladder : {&setting.integers, &setting.floats}) {
    const auto rung = std::ranges::find(ladder->rungs, type.element());
    if (rung != ladder->rungs.end()) {
      ladder->home = static_cast<int>(rung - ladder->rungs.begin());
    }
  }
}

void writeIdiom(Scribe &scribe, Subjects subjects, Setting &setting) {
  Random &random = scribe.random;
  for (unsigned attempt = 0; attempt < kAttempts; ++attempt) {
    setting.mutation = random.pick(kMutationChances);
    setting.twist =
        random.oneIn(3)
            ? random.pick({Twist::Signedness, Twist::Signedness, Twist::Direction, Twist::Duality})
            : Twist::None;
    if (const Value root = writeInstance(scribe, drawPattern(random, subjects), setting)) {
      scribe.operands.addAlone(root);
      follow(setting, root, scribe.writer.typeOf(root));
      return;
    }
  }
  scribe.expressions.steps(2);
}

/// What uses an idiom decides which of its bits are wanted, and so which rules apply.
void writeUse(Scribe &scribe, Value root) {
  Random &random = scribe.random;
  if (scribe.writer.typeOf(root) == kI1 && random.oneIn(2)) {
    writeIf(scribe, root, [&] { scribe.expressions.steps(random.below(2)); });
  } else if (random.oneIn(2)) {
    const Op op = random.pick({Op::Trunc, Op::Trunc, Op::And, Op::LShr, Op::ICmp, Op::Select});
    const Value narrowed = scribe.expressions.apply(op, root);
    if (narrowed && op == Op::Trunc && random.oneIn(2)) {
      scribe.expressions.apply(random.pick({Op::ZExt, Op::SExt}), narrowed);
    }
  } else {
    scribe.expressions.step();
  }
}

void writeStrand(Scribe &scribe, Subjects subjects, Setting setting) {
  Random &random = scribe.random;
  // What is known of an input's bits is the side condition of many rules.
  if (random.oneIn(8) && !subjects.floats) {
    const Op op = random.pick({Op::And, Op::Or, Op::LShr, Op::AShr, Op::Shl, Op::ZExt, Op::SExt});
    const Value x = scribe.operands.variable(scribe.operands.anyType());
    if (const Value input = scribe.expressions.apply(op, x)) {
      follow(setting, input, scribe.writer.typeOf(input));
    }
  }
  for (uint32_t count = random.pick({1U, 1U, 1U, 2U}); count > 0; --count) {
    writeIdiom(scribe, subjects, setting);
  }
  if (!setting.inputs.empty() && random.oneIn(3)) {
    writeUse(scribe, setting.inputs.front());
  }
}

/// A compiler takes such vectors apart lane by lane, so their idioms are not short to it.
bool hasOddLanes(const Setting &setting) {
  return setting.shape.isVector() && std::ranges::any_of(setting.integers.rungs, [](Type rung) {
           return !std::has_single_bit(rung.bits()) || rung == kI128;
         });
}

Swarm drawSwarmFor(CaseWriter &owner, Subjects subjects, const Setting &setting) {
  Random &random = owner.random();
  Swarm swarm =
      drawSwarm(random, owner.dialect(),
                {.floats = subjects.floats ? 2U : 0U, .vectors = subjects.vectors ? 1U : 0U});
  swarm.types.clear();
  for (const Type rung : setting.integers.rungs) {
    swarm.types.push_back(setting.shape.withElement(rung));
  }
  swarm.types.push_back(swarm.types[setting.integers.home]);
  swarm.maxArguments = kMaxArguments;
  swarm.loadedLeaves /= 2;
  // A flag beside an extreme constant holds for few inputs.
  swarm.anchorsKept = random.oneIn(2) ? 1 : swarm.anchorsKept;
  return swarm;
}

void writeFunction(CaseWriter &owner, bool mayHaveVectors) {
  Random &random = owner.random();
  const Subjects subjects{.floats = random.oneIn(4), .vectors = mayHaveVectors && random.oneIn(2)};
  const Dialect dialect = subjects.vectors ? owner.dialect().forVectors() : owner.dialect();
  const Setting setting = drawSetting(random, dialect, subjects, drawInteger(random, dialect));
  Scribe scribe(owner, drawSwarmFor(owner, subjects, setting));
  writeStrands(scribe, hasOddLanes(setting) ? 2 : kStrands,
               [&] { writeStrand(scribe, subjects, setting); });
}

} // namespace

void writeNarrowIdioms(CaseWriter &owner, unsigned width) {
  Random &random = owner.random();
  const unsigned narrower = random.between((width + 1) / 2, width - 1);
  const unsigned wider = random.oneIn(2) ? 2 * width : random.between(width + 1, 2 * width);
  const Setting setting{
      .integers = {{Type::integer(narrower), Type::integer(width), Type::integer(wider)}, 1},
      .floats = {{kF32, kF64}}};
  Swarm swarm = drawSwarmFor(owner, {}, setting);
  swarm.dirtyLeaves = swarm.loadedLeaves = swarm.extensions = 0;
  swarm.flags = random.pick(kNarrowFlagChances);
  swarm.anchorsKept = 1;
  Scribe scribe(owner, std::move(swarm));
  writeStrands(scribe, kStrands, [&] { writeStrand(scribe, {}, setting); });
}

void writeIdiomOn(Scribe &scribe, std::span<const Value> inputs) {
  const Type type = scribe.writer.typeOf(inputs.front());
  const Subjects subjects{.floats = type.isFloat()};
  Setting setting = drawSetting(scribe.random, scribe.operands.swarm().dialect, subjects,
                                Type::integer(type.bits()));
  follow(setting, inputs.front(), type);
  setting.inputs.assign(inputs.begin(), inputs.end());
  writeIdiom(scribe, subjects, setting);
}

Candidate makeIdiomCase(Random &random, const Profile &profile) {
  CaseWriter owner(random, profile);
  const bool mayHaveVectors = owner.dialect().vectors && random.oneIn(2);
  for (unsigned count = 0; count < kFunctions; ++count) {
    writeFunction(owner, mayHaveVectors);
  }
  return std::move(owner).finish();
}

} // namespace lockstep::generators
