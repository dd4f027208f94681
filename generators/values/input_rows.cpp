#include "generators/values/input_rows.h"

#include "backend/ir/bits.h"
#include "backend/ir/body.h"
#include "generators/values/patterns.h"
#include "generators/values/solver.h"
#include "generators/values/value_pool.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace lockstep::generators {
namespace {

using oracle::Call;
using oracle::Datum;

/// Up to here arguments are tried in full the more seldom the more it costs.
constexpr unsigned kMaxExhaustiveBits = 12;
constexpr unsigned kMaxTraces = 2;
/// For integers these go up to the neighbours of the limits, and for floats up to the NaNs.
constexpr unsigned kChiefBoundaries = 8;
/// A prime, so that the lines of a square with this side meet once each.
constexpr unsigned kPairedBoundaries = 7;
constexpr unsigned kRoundingRows = 8;

class RowMaker {
public:
  RowMaker(Random &random, const Module &module, const RowRequest &request)
      : random_(random), request_(request), body_(module.body(request.function)),
        params_(module.signature(request.function).params) {
    rows_.reserve(request.count);
    for (const Call &anchor : request.anchors) {
      keep(anchor);
    }
  }

  std::vector<Call> make(oracle::Reference &reference) && {
    const unsigned bits = argumentBits();
    if (bits <= kAlwaysExhaustiveBits ||
        (bits <= kMaxExhaustiveBits && random_.oneIn(1U << (bits - kAlwaysExhaustiveBits + 1)))) {
      addAll(bits);
    } else {
      rememberConstants();
      addSolved(reference);
      addChiefBoundaries();
      addDrawn();
      // These come on top, for the functions that are worth more than the usual number.
      if (request_.count > RowRequest::kDefaultCount) {
        addPairsOfBoundaries();
        addRoundingRows();
      }
    }
    return std::move(rows_);
  }

private:
  unsigned argumentBits() const {
    unsigned bits = 0;
    for (const Param &param : params_) {
      bits += param.type.totalBits();
    }
    return bits;
  }

  Domain domain(size_t index) const {
    return index < request_.domains.size() ? request_.domains[index] : Domain{};
  }

  Call zeroRow() const {
    Call row{.function = request_.function};
    row.arguments.reserve(params_.size());
    for (const Param &param : params_) {
      const GlobalId base = domain(row.arguments.size()).base;
      row.arguments.push_back({param.type, std::vector<Bits>(param.type.lanes()), base});
    }
    return row;
  }

  void fit(Call &row) const {
    for (size_t index = 0; index < row.arguments.size(); ++index) {
      Datum &datum = row.arguments[index];
      const bool isNull = datum.type.isPointer() && !datum.base;
      for (Bits &lane : datum.lanes) {
        lane = isNull ? 0 : domain(index).fit(datum.type, lane);
      }
    }
  }

  static uint64_t digest(const Call &row) {
    uint64_t hash = 0;
    for (const Datum &datum : row.arguments) {
      for (const Bits lane : datum.lanes) {
        hash =
            Random(hash ^ static_cast<uint64_t>(lane >> 64U), static_cast<uint64_t>(lane)).next();
      }
    }
    return hash;
  }

  void keep(Call row) {
    digests_.push_back(digest(row));
    rows_.push_back(std::move(row));
  }

  void keepIfNew(Call row) {
    fit(row);
    if (std::ranges::find(digests_, digest(row)) == digests_.end()) {
      keep(std::move(row));
    }
  }

  void addAll(unsigned bits) {
    for (uint32_t number = 0; number < 1U << bits; ++number) {
      Call row = zeroRow();
      Bits rest = number;
      for (Datum &datum : row.arguments) {
        for (Bits &lane : datum.lanes) {
          lane = rest & ir::lowMask(datum.type.bits());
          rest >>= datum.type.bits();
        }
      }
      if (std::ranges::find(digests_, digest(row)) == digests_.end()) {
        rows_.push_back(std::move(row));
      }
    }
  }

  void rememberConstants() {
    for (uint32_t index = 0; index < body_.valueCount(); ++index) {
      if (const Value value{index}; body_.isConstant(value)) {
        constants_.remember(body_.type(value), body_.lanes(value));
      }
    }
  }

  Trace trace(oracle::Reference &reference, const Call &call) const {
    Trace values(body_.valueCount());
    // Even a call that is rejected shows the values that came before.
    std::ignore = reference.run(call, [&](FunctionId id, Value value, const oracle::Known &known) {
      if (id == request_.function) {
        values[value.index] = known;
      }
    });
    for (uint32_t index = 0; index < body_.valueCount(); ++index) {
      if (const Value value{index}; body_.op(value) == Op::Argument) {
        const Datum &datum = call.arguments[body_.immediate(value)];
        values[index] = oracle::Known::exact(datum.type, datum.lanes);
      }
    }
    return values;
  }

  void addSolved(oracle::Reference &reference) {
    const Solver solver(body_);
    for (unsigned round = 0; round < kMaxTraces; ++round) {
      // The second round may start from a row of the first, and so pass two tests in a row.
      const Call start = rows_.empty() ? drawnRow() : rows_[random_.below(rows_.size())];
      const Trace values = trace(reference, start);
      for (unsigned attempt = 0; attempt < request_.count / (3 * kMaxTraces); ++attempt) {
        Call row = start;
        if (solver.aim(random_, values, row.arguments)) {
          keepIfNew(std::move(row));
        }
      }
    }
  }

  /// Adds `count` rows from the first `levels` boundaries of each type, in an order that differs
  /// from lane to lane. `levelIn` says which of them an argument has in a row.
  void addBoundaries(size_t count, size_t levels,
                     llvm::function_ref<size_t(size_t row, size_t argument)> levelIn) {
    std::vector<Call> rows(count, zeroRow());
    for (size_t index = 0; index < params_.size(); ++index) {
      const Type type = params_[index].type;
      std::vector<Bits> values = boundaryValues(type.isPointer() ? kI64 : type);
      values.resize(std::min(values.size(), levels));
      for (unsigned lane = 0; lane < type.lanes(); ++lane) {
        random_.shuffle(values);
        for (size_t row = 0; row < rows.size(); ++row) {
          rows[row].arguments[index].lanes[lane] = values[levelIn(row, index) % values.size()];
        }
      }
    }
    for (Call &row : rows) {
      keepIfNew(std::move(row));
    }
  }

  /// Each argument has each of them in some row. Chance alone leaves one out for most arguments.
  void addChiefBoundaries() {
    if (rows_.size() + kChiefBoundaries <= request_.count) {
      addBoundaries(kChiefBoundaries, kChiefBoundaries, [](size_t row, size_t) { return row; });
    }
  }

  /// Any two of seven neighbouring arguments have each pair of them in some row.
  void addPairsOfBoundaries() {
    constexpr size_t kSide = kPairedBoundaries;
    addBoundaries(kSide * kSide, kSide, [](size_t row, size_t argument) {
      return (row + argument * (row / kSide)) % kSide;
    });
  }

  void addRoundingRows() {
    if (std::ranges::none_of(params_, [](const Param &param) { return param.type.isFloat(); })) {
      return;
    }
    for (unsigned count = 0; count < kRoundingRows; ++count) {
      Call row = drawnRow();
      for (Datum &datum : row.arguments) {
        if (datum.type.isFloat()) {
          std::ranges::generate(datum.lanes, [&] { return roundingPattern(random_, datum.type); });
        }
      }
      keepIfNew(std::move(row));
    }
  }

  Bits drawLane(Type type) {
    return random_.oneIn(4) ? uniformPattern(random_, type) : constants_.draw(random_, type);
  }

  void redraw(Datum &datum, bool small) {
    const auto draw = [&] {
      return small ? smallPattern(random_, datum.type) : drawLane(datum.type);
    };
    if (datum.type.isVector()) {
      datum.lanes = drawLanes(random_, datum.type, draw);
    } else {
      datum.lanes[0] = draw();
    }
  }

  /// Makes one argument equal to another, or nearly so.
  void relate(Call &row) {
    Datum &to = row.arguments[random_.below(row.arguments.size())];
    const Datum &from = row.arguments[random_.below(row.arguments.size())];
    if (to.type != from.type) {
      return;
    }
    const bool equal = random_.oneIn(2);
    for (size_t lane = 0; lane < to.lanes.size(); ++lane) {
      const Bits seed = from.lanes[lane];
      to.lanes[lane] = equal ? seed : relatedPattern(random_, to.type, seed);
    }
  }

  Call drawnRow() {
    const bool nearAnchor = !request_.anchors.empty() && random_.oneIn(3);
    Call row = nearAnchor ? request_.anchors[random_.below(request_.anchors.size())] : zeroRow();
    if (nearAnchor) {
      redraw(row.arguments[random_.below(row.arguments.size())], false);
    } else {
      const bool small = random_.oneIn(4);
      for (Datum &datum : row.arguments) {
        redraw(datum, small);
      }
    }
    if (random_.oneIn(4)) {
      relate(row);
    }
    fit(row);
    return row;
  }

  void addDrawn() {
    for (unsigned left = 2 * request_.count; left > 0 && rows_.size() < request_.count; --left) {
      keepIfNew(drawnRow());
    }
  }

  Random &random_;
  const RowRequest &request_;
  const ir::Body &body_;
  const std::vector<Param> &params_;
  ValuePool constants_;
  std::vector<Call> rows_;
  std::vector<uint64_t> digests_;
};

} // namespace

std::vector<Call> inputRows(Random &random, const Module &module, oracle::Reference &reference,
                            const RowRequest &request) {
  return RowMaker(random, module, request).make(reference);
}

} // namespace lockstep::generators
