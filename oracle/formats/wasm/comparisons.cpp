#include "oracle/formats/wasm/computations.h"

#include <array>
#include <utility>
#include <vector>

namespace lockstep::oracle::wasm {
namespace {

/// In the order of the predicates from `Eq` on.
constexpr auto kIntegerTests = std::to_array<std::string_view>(
    {"eq", "ne", "lt_u", "le_u", "gt_u", "ge_u", "lt_s", "le_s", "gt_s", "ge_s"});

class FloatComparison {
public:
  explicit FloatComparison(const Computation &computation)
      : computation_(computation), type_(computation.operandType()) {}

  std::string of(Predicate predicate) const {
    using enum Predicate;
    switch (predicate) {
    case FOeq:
      return test("eq");
    case FUne:
      return test("ne");
    case FOlt:
      return test("lt");
    case FOle:
      return test("le");
    case FOgt:
      return test("gt");
    case FOge:
      return test("ge");
    case FOne:
      return either(test("lt"), test("gt"));
    case FUno:
      return either(isNan(computation_.x()), isNan(computation_.y()));
    case FUeq:
      return negated(FOne);
    case FUlt:
      return negated(FOge);
    case FUle:
      return negated(FOgt);
    case FUgt:
      return negated(FOle);
    case FUge:
      return negated(FOlt);
    case FOrd:
      return negated(FUno);
    case FTrue:
      return negated(FFalse);
    default:
      return type_.isVector() ? vectorConstant(type_, std::vector<Bits>(type_.lanes()))
                              : constant(kI1, 0);
    }
  }

private:
  std::string test(std::string_view name) const {
    return typed(type_, name, computation_.x(), computation_.y());
  }
  std::string isNan(const std::string &x) const { return typed(type_, "ne", x, x); }
  std::string either(const std::string &one, const std::string &other) const {
    return form(type_.isVector() ? "v128.or" : "i32.or", one, other);
  }
  std::string negated(Predicate predicate) const {
    return form(type_.isVector() ? "v128.not" : "i32.eqz", of(predicate));
  }

  const Computation &computation_;
  Type type_;
};

} // namespace

std::string compare(const Computation &computation) {
  const Predicate predicate = computation.body.details(computation.value).predicate;
  if (computation.op() == Op::FCmp) {
    return FloatComparison(computation).of(predicate);
  }
  const Type type = computation.operandType();
  if (predicate == Predicate::Eq && type.isScalar() && computation.y() == constant(type, 0)) {
    return typed(type, "eqz", computation.x());
  }
  const size_t row = std::to_underlying(predicate) - std::to_underlying(Predicate::Eq);
  return typed(type, kIntegerTests[row], computation.x(), computation.y());
}

} // namespace lockstep::oracle::wasm
