#include "generators/idiom/pattern.h"

#include "backend/ir/op_table.h"
#include "backend/ir/try.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

namespace lockstep::generators::idiom {
namespace {

using ir::Shape;
using llvm::StringRef;

struct Spelling {
  /// Alternatives, between bars.
  std::string_view words;
  Meaning meaning;
};

constexpr auto kSpellings = std::to_array<Spelling>({
    {"x|y|z|w", {Form::Integer}},
    {"a|b|c", {Form::Float}},
    {"s|t", {Form::Scalar}},
    {"n|m", {Form::Count}},
    {"p|q", {Form::Condition}},
    {"C|D|E", {Form::Constant}},
    {"K|J", {Form::CountConstant}},
    {"P|Q", {Form::PowerOfTwo}},
    {"M|N", {Form::LowMask}},
    {"F|G", {Form::FloatConstant}},
    {"W", {Form::Width}},
    {"MIN", {Form::Least}},
    {"MAX", {Form::Greatest}},
    {"not", {Form::Not}},
    {"neg", {Form::Negate}},
    {"flag", {Form::Flag}},
    {"wide", {Form::Wide}},
    {"zbool", {Form::ExtendBool, Op::ZExt}},
    {"sbool", {Form::ExtendBool, Op::SExt}},
    {"lowbit", {Form::LowBit}},
    {"asint", {Form::AsInteger}},
    {"asfloat", {Form::AsFloat}},
    {"packed", {Form::Packed}},
    {"recut", {Form::Recut}},
    {"uncut", {Form::Uncut}},
});

constexpr auto kListedClasses = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"arith", "add|sub|mul"},
    {"logic", "and|or|xor"},
    {"shift", "shl|lshr|ashr"},
    {"shr", "lshr|ashr"},
    {"basic", "add|sub|mul|and|or|xor"},
    {"minmax", "smin|smax|umin|umax"},
    {"div", "udiv|sdiv"},
    {"rem", "urem|srem"},
    {"sat", "sadd.sat|uadd.sat|ssub.sat|usub.sat"},
    {"funnel", "fshl|fshr"},
    {"ext", "zext|sext"},
    {"boolext", "zbool|sbool"},
    {"eqne", "eq|ne"},
    {"cmp", "eq|ne|eq|ne|ult|ule|ugt|uge|slt|sle|sgt|sge"},
    {"forder", "f.olt|f.ole|f.ogt|f.oge|f.ult|f.ule|f.ugt|f.uge"},
    {"fcmp", "forder|f.oeq|f.one|f.ueq|f.une|f.ord|f.uno"},
    {"farith", "fadd|fsub|fmul|fdiv"},
    {"fminmax", "minnum|maxnum|minimum|maximum"},
    {"fround", "floor|ceil|roundtozero|round|roundeven|rint|nearbyint"},
    {"itof", "sitofp|uitofp"},
    {"ftoi", "fptosi|fptoui|fptosi.sat|fptoui.sat"},
});

constexpr auto kShapeClasses = std::to_array<std::pair<std::string_view, Shape>>({
    {"binary", Shape::IntBinary},
    {"unary", Shape::IntUnary},
    {"checked", Shape::Overflow},
    {"fbinary", Shape::FloatBinary},
    {"funary", Shape::FloatUnary},
    {"reduce", Shape::IntReduce},
    {"freduce", Shape::FloatReduce},
});

std::optional<Meaning> findSingleMeaning(StringRef word) {
  for (const Spelling &spelling : kSpellings) {
    if (llvm::is_contained(llvm::split(spelling.words, '|'), word)) {
      return spelling.meaning;
    }
  }
  if (const std::optional<Op> op = ir::findOp(word)) {
    return Meaning{.op = *op};
  }
  const bool isFloat = word.consume_front("f.");
  for (const Predicate predicate : isFloat ? ir::floatPredicates() : ir::integerPredicates()) {
    if (word == StringRef(ir::nameOf(predicate))) {
      return Meaning{.op = isFloat ? Op::FCmp : Op::ICmp, .predicate = predicate};
    }
  }
  return std::nullopt;
}

/// Whether each of the alternatives means something.
bool addMeanings(StringRef words, std::vector<Meaning> &meanings) {
  return std::ranges::all_of(llvm::to_vector(llvm::split(words, '|')), [&](StringRef word) {
    const size_t before = meanings.size();
    for (const auto &[name, members] : kListedClasses) {
      if (word == StringRef(name)) {
        return addMeanings(members, meanings);
      }
    }
    for (const auto &[name, shape] : kShapeClasses) {
      for (const ir::OpInfo &info : ir::kOpTable) {
        if (word == StringRef(name) && info.shape == shape && info.isInstruction()) {
          meanings.push_back({.op = info.op});
        }
      }
    }
    if (const std::optional<Meaning> meaning = findSingleMeaning(word)) {
      meanings.push_back(*meaning);
    }
    return meanings.size() > before;
  });
}

bool readNumber(StringRef word, Node &node) {
  constexpr unsigned kHexadecimal = 16;
  int integer = 0;
  const bool repeated = word.consume_front("*");
  if (!word.getAsInteger(repeated ? kHexadecimal : 0, integer)) {
    node.number = integer;
    node.meanings = {{repeated ? Form::RepeatedByte : Form::Number}};
  } else if (!word.getAsDouble(node.number)) {
    node.meanings = {{Form::FloatNumber}};
  }
  return !node.meanings.empty();
}

/// A word, and any flags after colons.
Result<Node> readWord(StringRef word) {
  Node node{.word = word};
  const auto [name, flags] = word.split(':');
  if (!readNumber(name, node) && !addMeanings(name, node.meanings)) {
    return fail(fmt::format("'{}' means nothing in a pattern", node.word));
  }
  for (const Flags flag : ir::singleFlags()) {
    if (llvm::is_contained(llvm::split(flags, ':'), StringRef(ir::nameOfFlag(flag)))) {
      node.flags |= flag;
    }
  }
  return node;
}

bool keepsOperandType(const Meaning &meaning) {
  if (meaning.form != Form::Plain) {
    return meaning.form <= Form::Negate && meaning.form != Form::Condition &&
           meaning.form != Form::Scalar;
  }
  const Shape shape = ir::shapeOf(meaning.op);
  return shape == Shape::IntUnary || shape == Shape::IntBinary || shape == Shape::FloatUnary ||
         shape == Shape::FloatBinary;
}

class Parser {
public:
  explicit Parser(StringRef text) : rest_(text) {}

  Result<std::vector<Pattern>> parseAll() {
    std::vector<Pattern> patterns;
    for (skipBlanks(); !rest_.empty(); skipBlanks()) {
      const StringRef start = rest_;
      LOCKSTEP_TRY(parseNode());
      patterns.push_back({start.drop_back(rest_.size()), std::exchange(nodes_, {})});
    }
    return patterns;
  }

private:
  void skipBlanks() {
    for (rest_ = rest_.ltrim(); rest_.starts_with("#"); rest_ = rest_.ltrim()) {
      rest_ = rest_.split('\n').second;
    }
  }

  Result<uint32_t> parseNode() {
    const bool hasOperands = rest_.consume_front("(");
    const StringRef word = rest_.take_front(rest_.find_first_of(" \n()"));
    rest_ = rest_.drop_front(word.size());
    Node node = LOCKSTEP_TRY(readWord(word));
    while (hasOperands) {
      skipBlanks();
      if (rest_.consume_front(")")) {
        break;
      }
      node.operands.push_back(LOCKSTEP_TRY(parseNode()));
    }
    if (node.operands.empty() != (node.meanings.front().form < Form::Plain)) {
      return fail(fmt::format("'{}' has the wrong number of operands", node.word));
    }
    return intern(std::move(node));
  }

  uint32_t intern(Node node) {
    for (uint32_t index = 0; index < nodes_.size(); ++index) {
      if (nodes_[index].word == node.word && nodes_[index].operands == node.operands) {
        return index;
      }
    }
    const Meaning &meaning = node.meanings.front();
    const bool onFloats = meaning.op == Op::FPExt || meaning.op == Op::FPTrunc;
    const int step = onFloats ? 0 : levelStep(meaning);
    node.adaptable = keepsOperandType(meaning);
    for (const uint32_t index : node.operands) {
      node.adaptable = node.adaptable && nodes_[index].adaptable;
      node.below = std::max(node.below, nodes_[index].below - step);
      node.above = std::max(node.above, nodes_[index].above + step);
    }
    nodes_.push_back(std::move(node));
    return static_cast<uint32_t>(nodes_.size() - 1);
  }

  StringRef rest_;
  std::vector<Node> nodes_;
};

} // namespace

int levelStep(const Meaning &meaning) {
  if (meaning.form != Form::Plain) {
    return meaning.form == Form::Wide ? 1 : 0;
  }
  const Shape shape = ir::shapeOf(meaning.op);
  if (shape == Shape::IntWiden || shape == Shape::FloatWiden) {
    return -1;
  }
  return shape == Shape::IntNarrow || shape == Shape::FloatNarrow ? 1 : 0;
}

Result<std::vector<Pattern>> parsePatterns(std::string_view text) {
  return Parser(text).parseAll();
}

} // namespace lockstep::generators::idiom
