#include "generators/kaleidoscope/ast.h"
#include "generators/kaleidoscope/kaleidoscope.h"
#include "generators/values/random.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

// Writes source text rather than trees, so that the parser and its precedences are tested too. It
// leaves out the library functions whose last bit depends on the host's libm.
namespace lockstep::generators {
namespace {

constexpr unsigned kDepth = 4;
constexpr unsigned kHelperDepth = 2;
constexpr unsigned kMaxParameters = 10;

constexpr auto kNumbers =
    std::to_array<std::string_view>({"0", "1", "2", "3", "4", "10", "65", "0.5", ".25", "0.1",
                                     "1.5", "255.", "9007199254740993", "4294967296", "0.000001"});
/// Few, so that inner variables often shadow outer ones.
constexpr auto kVariableNames = std::to_array<std::string_view>({"a", "b", "p0", "p1"});

class SourceWriter {
public:
  explicit SourceWriter(Random &random) : random_(random) {}

  std::string write() {
    text_ = "extern putchard(c); extern printd(x); extern sqrt(x); extern fabs(x);\n"
            "extern floor(x); extern ceil(x); extern fmod(x y);\n"
            "def binary: 1 (x y) y;\n";
    for (const char symbol : std::string_view("|&>/")) {
      if (random_.oneIn(3)) {
        defineOperator(symbol, 2);
      }
    }
    for (const char symbol : std::string_view("!-")) {
      if (random_.oneIn(3)) {
        defineOperator(symbol, 1);
      }
    }
    for (unsigned left = random_.below(3); left > 0; --left) {
      defineFunction(kHelperDepth);
    }
    if (random_.oneIn(4)) {
      defineRecursive();
    }
    defineFunction(kDepth);
    return text_;
  }

private:
  struct Function {
    std::string name;
    unsigned arity;
  };

  void openDefinition(std::string_view head, unsigned arity) {
    scope_.clear();
    for (unsigned index = 0; index < arity; ++index) {
      scope_.push_back(fmt::format("p{}", index));
    }
    text_ += fmt::format("def {}({})\n  ", head, fmt::join(scope_, " "));
  }

  void defineOperator(char symbol, unsigned arity) {
    // Assignment has precedence 2, and needs a variable to its left.
    const unsigned precedence = random_.between(3, kaleidoscope::kHighestPrecedence);
    openDefinition(arity == 1 ? fmt::format("unary{}", symbol)
                              : fmt::format("binary{} {} ", symbol, precedence),
                   arity);
    chain(1);
    text_ += ";\n";
    (arity == 1 ? unaryOperators_ : binaryOperators_) += symbol;
  }

  void defineFunction(unsigned depth) {
    const unsigned arity = random_.oneIn(8) ? kMaxParameters : random_.between(1, 3);
    const Function function{fmt::format("f{}", functions_.size()), arity};
    openDefinition(function.name, arity);
    chain(depth);
    text_ += ";\n";
    functions_.push_back(function);
  }

  /// The depth is a parameter of its own, which is in no scope and so is never assigned to.
  void defineRecursive() {
    scope_ = {"p0"};
    text_ += "def down(n p0) if n < 1 then p0 else ";
    primary(1);
    text_ += fmt::format(" {} down(n - 1, ", random_.pick(binaryOperators_));
    chain(1);
    text_ += fmt::format(");\ndef recurse(p0) down({}, p0);\n", random_.between(1, 4));
    functions_.push_back({"recurse", 1});
  }

  void chain(unsigned depth) {
    primary(depth);
    for (unsigned left = depth == 0 ? 0 : random_.below(3); left > 0; --left) {
      text_ += fmt::format(" {} ", random_.pick(binaryOperators_));
      primary(depth - 1);
    }
  }

  void primary(unsigned depth) {
    if (!unaryOperators_.empty() && random_.oneIn(8)) {
      text_ += random_.pick(unaryOperators_);
    }
    if (depth == 0) {
      text_ += random_.oneIn(3) ? std::string(random_.pick(kNumbers)) : random_.pick(scope_);
      return;
    }
    using Form = void (SourceWriter::*)(unsigned);
    const Form form = random_.pick<Form>({&SourceWriter::chain, &SourceWriter::conditional,
                                          &SourceWriter::loop, &SourceWriter::binding,
                                          &SourceWriter::assignment, &SourceWriter::call});
    text_ += '(';
    (this->*form)(depth - 1);
    text_ += ')';
  }

  void conditional(unsigned depth) {
    text_ += "if ";
    chain(depth);
    text_ += random_.oneIn(2) ? fmt::format(" < {} then ", random_.pick(scope_)) : " then ";
    chain(depth);
    text_ += " else ";
    chain(depth);
  }

  /// A loop yields 0, so a variable follows it. The counter `n` ends it whatever the body does.
  void loop(unsigned depth) {
    const std::string_view name = random_.pick(kVariableNames);
    text_ += fmt::format("(var n in for {} = ", name);
    primary(0);
    scope_.emplace_back(name);
    text_ += fmt::format(", ((n = n + 1) < {})", random_.between(1, 4));
    if (random_.oneIn(2)) {
      text_ += fmt::format(" * ({} < {})", name, random_.pick(kNumbers));
    }
    if (random_.oneIn(2)) {
      text_ += ", ";
      primary(depth / 2);
    }
    text_ += " in ";
    assignment(depth);
    scope_.pop_back();
    text_ += fmt::format(") : {}", random_.pick(scope_));
  }

  void binding(unsigned depth) {
    const size_t outer = scope_.size();
    for (unsigned left = random_.between(1, 2); left > 0; --left) {
      const std::string_view name = random_.pick(kVariableNames);
      text_ += fmt::format("{} {}", scope_.size() == outer ? "var" : ",", name);
      if (!random_.oneIn(4)) {
        text_ += " = ";
        chain(depth / 2);
      }
      scope_.emplace_back(name);
    }
    text_ += " in ";
    chain(depth);
    scope_.resize(outer);
  }

  void assignment(unsigned depth) {
    const std::string name = random_.pick(scope_);
    text_ += random_.oneIn(2) ? fmt::format("{0} = {0} + ", name) : name + " = ";
    chain(depth);
  }

  void call(unsigned depth) {
    // Later functions are the program's own, and are picked more often.
    const size_t one = random_.below(functions_.size());
    const Function function = functions_[std::max<size_t>(one, random_.below(functions_.size()))];
    text_ += function.name + "(";
    for (unsigned index = 0; index < function.arity; ++index) {
      text_ += index == 0 ? "" : ", ";
      chain(index == 0 ? depth : 0);
    }
    text_ += ')';
  }

  Random &random_;
  std::string text_;
  std::vector<std::string> scope_;
  std::string binaryOperators_ = "++--**<";
  std::string unaryOperators_;
  std::vector<Function> functions_ = {{"putchard", 1}, {"printd", 1}, {"sqrt", 1}, {"fmod", 2},
                                      {"fabs", 1},     {"floor", 1},  {"ceil", 1}};
};

} // namespace

std::string writeKaleidoscope(Random &random) { return SourceWriter(random).write(); }

} // namespace lockstep::generators
