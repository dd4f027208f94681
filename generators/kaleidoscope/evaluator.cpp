#include "generators/kaleidoscope/evaluator.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <vector>

namespace lockstep::generators::kaleidoscope {
namespace {

/// Of expressions, through all calls. It keeps this evaluator within a thread's stack.
constexpr uint32_t kMaxDepth = 4000;
constexpr size_t kMaxOutput = size_t{16} * 1024 * 1024;

bool isTrue(double value) { return value < 0 || value > 0; }

double callMaths(std::string_view name, std::span<const double> arguments) {
  using Unary = double (*)(double);
  using Binary = double (*)(double, double);
  static const std::map<std::string_view, Unary> unary = {
      {"sqrt", std::sqrt}, {"fabs", std::fabs}, {"floor", std::floor}, {"ceil", std::ceil},
      {"sin", std::sin},   {"cos", std::cos},   {"tan", std::tan},     {"atan", std::atan},
      {"exp", std::exp},   {"log", std::log}};
  static const std::map<std::string_view, Binary> binary = {
      {"fmod", std::fmod}, {"atan2", std::atan2}, {"pow", std::pow}};
  const auto quiet = [](double x) {
    return std::isnan(x) ? std::numeric_limits<double>::quiet_NaN() : x;
  };
  return arguments.size() == 1 ? unary.at(name)(quiet(arguments[0]))
                               : binary.at(name)(quiet(arguments[0]), quiet(arguments[1]));
}

char characterOf(double code) {
  const double clamped = std::clamp<double>(code, std::numeric_limits<int32_t>::min(),
                                            std::numeric_limits<int32_t>::max());
  return std::isnan(code) ? '\0' : static_cast<char>(static_cast<int32_t>(clamped));
}

class Evaluator {
public:
  Evaluator(const Program &program, uint64_t steps) : stepsLeft_(steps) {
    for (const Definition &definition : program) {
      if (definition.kind != Definition::Kind::Extern) {
        functions_[definition.name] = &definition;
      }
    }
  }

  std::optional<Evaluation> run(std::string_view function, std::span<const double> arguments) {
    const double result = call(function, arguments);
    return stepsLeft_ == 0 ? std::nullopt : std::optional(Evaluation{result, std::move(output_)});
  }

private:
  struct Local {
    std::string_view name;
    double value;
  };

  double call(std::string_view name, std::span<const double> arguments) {
    const auto found = functions_.find(name);
    if (found == functions_.end()) {
      return callLibrary(name, arguments);
    }
    const size_t outer = locals_.size();
    for (size_t index = 0; index < arguments.size(); ++index) {
      locals_.push_back({found->second->parameters[index], arguments[index]});
    }
    const double result = value(found->second->body);
    locals_.resize(outer);
    return result;
  }

  double callLibrary(std::string_view name, std::span<const double> arguments) {
    if (name == "putchard") {
      output_ += characterOf(arguments[0]);
    } else if (name == "printd") {
      output_ += std::isnan(arguments[0]) ? "nan\n" : fmt::format("{:f}\n", arguments[0]);
    } else {
      return callMaths(name, arguments);
    }
    return 0;
  }

  double &local(std::string_view name) {
    return std::ranges::find(locals_.rbegin(), locals_.rend(), name, &Local::name)->value;
  }

  /// Once the steps are used up every expression is 0, which ends loops and recursion.
  double value(const Expression &expression) {
    if (stepsLeft_ == 0 || depth_ == kMaxDepth || output_.size() > kMaxOutput) {
      stepsLeft_ = 0;
      return 0;
    }
    --stepsLeft_;
    ++depth_;
    const double result = compute(expression);
    --depth_;
    return result;
  }

  double compute(const Expression &expression) {
    const std::vector<Expression> &parts = expression.parts;
    switch (expression.kind) {
    case Expression::Kind::Number:
      return expression.number;
    case Expression::Kind::Variable:
      return local(expression.name);
    case Expression::Kind::Assignment: {
      const double assigned = value(parts[0]);
      return local(expression.name) = assigned;
    }
    case Expression::Kind::Arithmetic:
      return arithmetic(expression);
    case Expression::Kind::Call: {
      std::vector<double> arguments;
      arguments.reserve(parts.size());
      for (const Expression &part : parts) {
        arguments.push_back(value(part));
      }
      return call(expression.name, arguments);
    }
    case Expression::Kind::If:
      return value(parts[isTrue(value(parts[0])) ? 1 : 2]);
    case Expression::Kind::For:
    case Expression::Kind::Var:
      break;
    }
    const double initial = value(parts[0]);
    locals_.push_back({expression.name, initial});
    const double result =
        expression.kind == Expression::Kind::For ? loop(expression) : value(parts[1]);
    locals_.pop_back();
    return result;
  }

  double arithmetic(const Expression &expression) {
    const double left = value(expression.parts[0]);
    const double right = value(expression.parts[1]);
    if (expression.name == "<") {
      return left >= right ? 0 : 1;
    }
    if (expression.name == "*") {
      return left * right;
    }
    return expression.name == "+" ? left + right : left - right;
  }

  double loop(const Expression &expression) {
    for (bool again = true; again;) {
      value(expression.parts[3]);
      const double step = value(expression.parts[2]);
      again = isTrue(value(expression.parts[1]));
      local(expression.name) += step;
    }
    return 0;
  }

  std::map<std::string_view, const Definition *> functions_;
  std::vector<Local> locals_;
  std::string output_;
  uint64_t stepsLeft_;
  uint32_t depth_ = 0;
};

} // namespace

std::optional<Evaluation> evaluate(const Program &program, std::string_view function,
                                   std::span<const double> arguments, uint64_t steps) {
  return Evaluator(program, steps).run(function, arguments);
}

} // namespace lockstep::generators::kaleidoscope
