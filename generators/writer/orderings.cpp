#include "generators/writer/orderings.h"

#include "generators/writer/branches.h"

#include <array>
#include <utility>

namespace lockstep::generators {
namespace {

class Orderings {
public:
  explicit Orderings(Scribe &scribe)
      : scribe_(scribe), random_(scribe.random), type_(scribe.operands.integerType()),
        isSigned_(random_.oneIn(2)), links_(random_.oneIn(3) ? 1 : 2) {
    for (Value &term : terms_) {
      const Value fresh =
          random_.oneIn(8) ? scribe.operands.constant(type_) : scribe.operands.fresh(type_);
      term = fresh ? fresh : scribe.operands.variable(type_);
    }
  }

  void write() { write(links_); }

private:
  /// Each branch orders two neighbours in a chain, and what is inside asks about its two ends.
  void write(unsigned depth) {
    if (depth > 0) {
      writeIf(scribe_, relate(drawPair(depth - 1, depth)), [&] { write(depth - 1); });
      return;
    }
    if (random_.oneIn(4)) {
      const auto [x, y] = drawPair(0, links_);
      const Op op = isSigned_ ? random_.pick({Op::SMin, Op::SMax, Op::SSubOverflow, Op::Sub})
                              : random_.pick({Op::UMin, Op::UMax, Op::USubSat, Op::Sub});
      scribe_.expressions.write({op, {x, y}});
    }
    scribe_.operands.add(relate(drawPair(0, links_)));
  }

  /// A term, or something close to it that mostly does not wrap.
  Value vary(Value term) {
    const Op op = random_.pick({Op::Add, Op::Add, Op::Add, Op::Sub, Op::Shl, Op::Mul});
    const Value operand = op == Op::Shl || !random_.oneIn(4)
                              ? scribe_.builder.integer(type_, random_.between(1, 2))
                              : random_.pick(terms_);
    const Flags flags = random_.oneIn(8) ? drawFlags(random_, op) : (isSigned_ ? kNsw : kNuw);
    const Value varied = scribe_.writer.tryEmit({op, {term, operand}, {.flags = flags}});
    return varied ? varied : term;
  }

  /// Mostly those two terms, one of which may be varied.
  std::pair<Value, Value> drawPair(uint32_t first, uint32_t second) {
    if (random_.oneIn(8)) {
      first = (second + random_.between(1, terms_.size() - 1)) % terms_.size();
    }
    if (random_.oneIn(2)) {
      std::swap(first, second);
    }
    const Value x = random_.oneIn(3) ? vary(terms_[first]) : terms_[first];
    return {x, terms_[second]};
  }

  Value relate(std::pair<Value, Value> pair) {
    using enum Predicate;
    const auto [x, y] = pair;
    const Predicate predicate =
        isSigned_ ? random_.pick({Slt, Sle, Sgt, Sge}) : random_.pick({Ult, Ule, Ugt, Uge});
    return scribe_.writer.compare(random_.oneIn(8) ? drawPredicate(random_, type_) : predicate, x,
                                  y);
  }

  Scribe &scribe_;
  Random &random_;
  Type type_;
  bool isSigned_;
  unsigned links_;
  std::array<Value, 3> terms_;
};

} // namespace

void writeOrderings(Scribe &scribe) { Orderings(scribe).write(); }

} // namespace lockstep::generators
