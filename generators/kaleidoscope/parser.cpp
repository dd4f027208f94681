#include "generators/kaleidoscope/parser.h"

#include "backend/ir/try.h"
#include "generators/kaleidoscope/lexer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

namespace lockstep::generators::kaleidoscope {
namespace {

using Kind = Expression::Kind;

// The tutorial's figures.
constexpr int kAssignmentPrecedence = 2;
constexpr int kComparisonPrecedence = 10;
constexpr int kSumPrecedence = 20;
constexpr int kDefaultPrecedence = 30;
constexpr int kProductPrecedence = 40;

constexpr std::string_view kBuiltInOperators = "=<+-*";
constexpr std::string_view kPunctuation = "(),;";

std::unexpected<Error> tooDeep(Place place) {
  return failAt(place, fmt::format("expressions nest more than {} deep", kMaxNesting));
}

Result<Expression> combine(Kind kind, Place place, std::string name,
                           std::vector<Expression> parts) {
  uint32_t tallest = 0;
  for (const Expression &part : parts) {
    tallest = std::max(tallest, part.height);
  }
  if (tallest >= kMaxNesting) {
    return tooDeep(place);
  }
  return Expression{.kind = kind,
                    .place = place,
                    .name = std::move(name),
                    .parts = std::move(parts),
                    .height = tallest + 1};
}

/// An initializer list would copy whole trees.
template <typename... Parts> std::vector<Expression> listOf(Parts &&...parts) {
  std::vector<Expression> list;
  (list.push_back(std::forward<Parts>(parts)), ...);
  return list;
}

class Parser {
public:
  explicit Parser(std::vector<Token> tokens) : tokens_(std::move(tokens)) {}

  Result<Program> parseProgram() {
    Program program;
    while (peek().kind != Token::Kind::End) {
      if (!accept(";")) {
        program.push_back(LOCKSTEP_TRY(parseDefinition()));
      }
    }
    return program;
  }

private:
  const Token &peek() const { return tokens_[position_]; }
  const Token &take() { return tokens_[position_++]; }

  bool accept(std::string_view text) {
    const bool found = peek().text == text;
    position_ += found ? 1 : 0;
    return found;
  }

  std::unexpected<Error> expected(std::string_view what) const {
    const std::string found =
        peek().kind == Token::Kind::End ? "the end" : fmt::format("'{}'", peek().text);
    return failAt(peek().place, fmt::format("expected {}, found {}", what, found));
  }

  Result<void> expect(std::string_view text) {
    if (!accept(text)) {
      return expected(fmt::format("'{}'", text));
    }
    return {};
  }

  Result<std::string> parseName(std::string_view what) {
    if (peek().kind != Token::Kind::Identifier) {
      return expected(what);
    }
    return std::string(take().text);
  }

  bool atOperator() const {
    return peek().kind == Token::Kind::Symbol && !kPunctuation.contains(peek().text);
  }

  Result<Definition> parseDefinition() {
    Definition definition{.place = peek().place};
    if (accept("extern")) {
      definition.kind = Definition::Kind::Extern;
      LOCKSTEP_TRY(parsePrototype(definition));
      return definition;
    }
    if (accept("def")) {
      LOCKSTEP_TRY(parsePrototype(definition));
    } else {
      definition.kind = Definition::Kind::TopLevel;
      definition.name = fmt::format("toplevel.{}", ++topLevelCount_);
    }
    definition.body = LOCKSTEP_TRY(parseExpression());
    return definition;
  }

  Result<void> parsePrototype(Definition &definition) {
    definition.place = peek().place;
    const size_t operands = accept("unary") ? 1 : (accept("binary") ? 2 : 0);
    definition.name =
        LOCKSTEP_TRY(operands == 0 ? parseName("a function's name") : declareOperator(operands));
    LOCKSTEP_TRY(expect("("));
    while (!accept(")")) {
      const Place place = peek().place;
      std::string name =
          LOCKSTEP_TRY(parseName("a parameter or ')'; parameters are separated by spaces"));
      if (std::ranges::count(definition.parameters, name) != 0) {
        return failAt(place, fmt::format("the parameter '{}' is named twice", name));
      }
      definition.parameters.push_back(std::move(name));
    }
    if (operands != 0 && definition.parameters.size() != operands) {
      return failAt(definition.place,
                    fmt::format("'{}' needs {} parameters", definition.name, operands));
    }
    return {};
  }

  /// Returns the name of its function.
  Result<std::string> declareOperator(size_t operands) {
    if (!atOperator()) {
      return expected("an operator's character");
    }
    const Token &symbol = take();
    if (operands == 1) {
      unaryOperators_.insert(symbol.text);
      return fmt::format("unary{}", symbol.text);
    }
    if (kBuiltInOperators.contains(symbol.text)) {
      return failAt(symbol.place,
                    fmt::format("'{}' is built in, and cannot be defined", symbol.text));
    }
    double precedence = kDefaultPrecedence;
    if (peek().kind == Token::Kind::Number) {
      precedence = peek().number;
      if (precedence < 1 || precedence > kHighestPrecedence ||
          std::trunc(precedence) != precedence) {
        return expected(fmt::format("a whole precedence from 1 to {}", kHighestPrecedence));
      }
      take();
    }
    precedences_[symbol.text] = static_cast<int>(precedence);
    return fmt::format("binary{}", symbol.text);
  }

  /// 0 if no binary operator is next.
  int nextPrecedence() const {
    const auto found = precedences_.find(peek().text);
    return found == precedences_.end() ? 0 : found->second;
  }

  /// Takes the operators that bind more tightly than `floor`. All of them group to the left.
  Result<Expression> parseExpression(int floor = 0) {
    if (++depth_ > kMaxNesting) {
      return tooDeep(peek().place);
    }
    Expression left = LOCKSTEP_TRY(parseUnary());
    while (nextPrecedence() > floor) {
      const int precedence = nextPrecedence();
      const Token &symbol = take();
      Expression right = LOCKSTEP_TRY(parseExpression(precedence));
      left = LOCKSTEP_TRY(applyBinary(symbol, std::move(left), std::move(right)));
    }
    if (atOperator() && nextPrecedence() == 0 && !unaryOperators_.contains(peek().text)) {
      return failAt(peek().place,
                    fmt::format("there is no operator '{0}': define it first, with 'def binary{0}'",
                                peek().text));
    }
    --depth_;
    return left;
  }

  static Result<Expression> applyBinary(const Token &symbol, Expression left, Expression right) {
    if (symbol.text == "=") {
      if (left.kind != Kind::Variable) {
        return failAt(symbol.place, "only a variable can be assigned to");
      }
      return combine(Kind::Assignment, left.place, std::move(left.name), listOf(std::move(right)));
    }
    const bool builtIn = kBuiltInOperators.contains(symbol.text);
    return combine(builtIn ? Kind::Arithmetic : Kind::Call, symbol.place,
                   fmt::format("{}{}", builtIn ? "" : "binary", symbol.text),
                   listOf(std::move(left), std::move(right)));
  }

  Result<Expression> parseUnary() {
    const size_t first = position_;
    for (; atOperator(); take()) {
      if (!unaryOperators_.contains(peek().text)) {
        return failAt(
            peek().place,
            fmt::format("there is no unary operator '{0}': define it first, with 'def unary{0}'",
                        peek().text));
      }
    }
    const size_t end = position_;
    Expression operand = LOCKSTEP_TRY(parsePrimary());
    for (size_t index = end; index-- > first;) {
      const Token &symbol = tokens_[index];
      operand = LOCKSTEP_TRY(combine(Kind::Call, symbol.place, fmt::format("unary{}", symbol.text),
                                     listOf(std::move(operand))));
    }
    return operand;
  }

  Result<Expression> parsePrimary() {
    const Place place = peek().place;
    if (peek().kind == Token::Kind::Number) {
      return Expression{.place = place, .number = take().number};
    }
    if (accept("if")) {
      return parseIf(place);
    }
    if (accept("for")) {
      return parseFor(place);
    }
    if (accept("var")) {
      return parseVar(place);
    }
    return accept("(") ? parseUpTo(")") : parseVariableOrCall(place);
  }

  Result<Expression> parseUpTo(std::string_view closing) {
    Expression inner = LOCKSTEP_TRY(parseExpression());
    LOCKSTEP_TRY(expect(closing));
    return inner;
  }

  Result<Expression> parseVariableOrCall(Place place) {
    std::string name = LOCKSTEP_TRY(parseName("an expression"));
    if (!accept("(")) {
      return Expression{.kind = Kind::Variable, .place = place, .name = std::move(name)};
    }
    std::vector<Expression> arguments;
    for (bool more = peek().text != ")"; more; more = accept(",")) {
      arguments.push_back(LOCKSTEP_TRY(parseExpression()));
    }
    LOCKSTEP_TRY(expect(")"));
    return combine(Kind::Call, place, std::move(name), std::move(arguments));
  }

  Result<Expression> parseIf(Place place) {
    std::vector<Expression> parts;
    parts.push_back(LOCKSTEP_TRY(parseUpTo("then")));
    parts.push_back(LOCKSTEP_TRY(parseUpTo("else")));
    parts.push_back(LOCKSTEP_TRY(parseExpression()));
    return combine(Kind::If, place, {}, std::move(parts));
  }

  Result<Expression> parseFor(Place place) {
    std::string name = LOCKSTEP_TRY(parseName("the loop's variable"));
    LOCKSTEP_TRY(expect("="));
    std::vector<Expression> parts;
    parts.push_back(LOCKSTEP_TRY(parseUpTo(",")));
    parts.push_back(LOCKSTEP_TRY(parseExpression()));
    parts.push_back(LOCKSTEP_TRY(parseOptional(",", 1)));
    LOCKSTEP_TRY(expect("in"));
    parts.push_back(LOCKSTEP_TRY(parseExpression()));
    return combine(Kind::For, place, std::move(name), std::move(parts));
  }

  Result<Expression> parseOptional(std::string_view opening, double otherwise) {
    return accept(opening) ? parseExpression()
                           : Expression{.place = peek().place, .number = otherwise};
  }

  Result<Expression> parseVar(Place place) {
    std::vector<std::pair<std::string, Expression>> bindings;
    do {
      std::string name = LOCKSTEP_TRY(parseName("a variable's name"));
      bindings.emplace_back(std::move(name), LOCKSTEP_TRY(parseOptional("=", 0)));
    } while (accept(","));
    LOCKSTEP_TRY(expect("in"));
    Expression body = LOCKSTEP_TRY(parseExpression());
    for (; !bindings.empty(); bindings.pop_back()) {
      auto &[name, initial] = bindings.back();
      body = LOCKSTEP_TRY(
          combine(Kind::Var, place, std::move(name), listOf(std::move(initial), std::move(body))));
    }
    return body;
  }

  std::vector<Token> tokens_;
  size_t position_ = 0;
  uint32_t depth_ = 0;
  uint32_t topLevelCount_ = 0;
  std::map<std::string_view, int> precedences_ = {{"=", kAssignmentPrecedence},
                                                  {"<", kComparisonPrecedence},
                                                  {"+", kSumPrecedence},
                                                  {"-", kSumPrecedence},
                                                  {"*", kProductPrecedence}};
  std::set<std::string_view> unaryOperators_;
};

} // namespace

Result<Program> parse(std::string_view source) {
  return Parser(LOCKSTEP_TRY(tokenize(source))).parseProgram();
}

} // namespace lockstep::generators::kaleidoscope
